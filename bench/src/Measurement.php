<?php

declare(strict_types=1);

namespace Tusk\Bench;

/** The times of all contenders on one workload. */
final class Measurement implements Result
{
    private const SCRIPT_WARMUP = 30;

    /** @var array<string, list<float>> CPU milliseconds by label, warm-up included */
    private array $times = [];
    private ?string $checksum = null;
    private ?string $baselineFailure = null;

    private function __construct(public readonly Workload $workload, private readonly int $warmup)
    {
    }

    /**
     * @param list<Contender> $contenders
     * @throws \RuntimeException if any but the baseline crashes or disagrees with the others
     */
    public static function take(Workload $workload, array $contenders, Options $options): self
    {
        $app = $workload->isApplication() ? new Application($workload, $options) : null;
        $usualWarmup = $app ? $app->iterationsFor(WarmUp::REQUESTS) : self::SCRIPT_WARMUP;
        $measurement = new self($workload, $options->warmup ?? $usualWarmup);
        $runners = [];
        try {
            foreach ($contenders as $contender) {
                try {
                    $runners[$contender->label] = $contender->start($workload, $app, $options);
                } catch (\RuntimeException $error) {
                    $measurement->giveUp($contender->label, $error);
                }
            }
            $measurement->takeTurns($runners, $options->rounds);
            return $measurement;
        } finally {
            array_walk($runners, fn(Runner $runner) => $runner->stop());
            $app?->stop();
        }
    }

    /** @param array<string, Runner> $runners */
    public static function of(Workload $workload, array $runners, int $warmup, int $rounds): self
    {
        $measurement = new self($workload, $warmup);
        $measurement->takeTurns($runners, $rounds);
        return $measurement;
    }

    public function warmUpTotal(string $label): float
    {
        return array_sum(array_slice($this->times[$label], 0, $this->warmup));
    }

    public function cost(string $label): ?float
    {
        return isset($this->times[$label]) ? self::median($this->timed($label)) : null;
    }

    /** The speed-up. A shared machine's speed drifts from second to second, so only neighbours in time are compared. */
    public function ratio(string $label, string $other): ?float
    {
        return isset($this->times[$other])
            ? self::median(array_map(fdiv(...), $this->timed($other), $this->timed($label)))
            : null;
    }

    public function baselineFailure(): ?string
    {
        return $this->baselineFailure;
    }

    /** @return array<string, mixed> */
    public function jsonSerialize(): array
    {
        $contenders = [];
        $others = [Contender::INTERPRETER, Contender::PEER, Contender::BASELINE];
        foreach ($this->times as $label => $times) {
            $contenders[$label] = ['median_ms' => $this->cost($label)];
            foreach (array_intersect($others, array_keys($this->times)) as $base) {
                $contenders[$label]["over_$base"] = $this->ratio($label, $base);
            }
            $contenders[$label]['warmup_ms'] = array_slice($times, 0, $this->warmup);
            $contenders[$label]['timed_ms'] = $this->timed($label);
        }
        return ['checksum' => $this->checksum, 'contenders' => $contenders];
    }

    /**
     * One iteration each, in alternating order, so that a noisy moment hits all alike.
     *
     * @param array<string, Runner> $runners
     */
    private function takeTurns(array $runners, int $rounds): void
    {
        for ($round = 0; $round < $this->warmup + $rounds; $round++) {
            foreach ($round % 2 ? array_reverse($runners) : $runners as $label => $runner) {
                try {
                    $this->takeTurn($label, $runner, $round);
                } catch (\RuntimeException $error) {
                    $this->giveUp($label, $error);
                    unset($runners[$label]);
                }
            }
        }
    }

    private function takeTurn(string $label, Runner $runner, int $round): void
    {
        [$this->times[$label][], $checksum] = $runner->iterate();
        $this->checksum ??= $checksum;
        if ($checksum !== $this->checksum) {
            throw new \RuntimeException("$label gave $checksum in iteration $round, not $this->checksum");
        }
    }

    /** An earlier Tusk may have faults that have been mended since, and the others can go on without it. */
    private function giveUp(string $label, \RuntimeException $error): void
    {
        $this->baselineFailure = $label === Contender::BASELINE ? $error->getMessage() : throw $error;
        unset($this->times[$label]);
    }

    /** @return list<float> */
    private function timed(string $label): array
    {
        return array_slice($this->times[$label], $this->warmup);
    }

    /** @param list<float> $values */
    public static function median(array $values): float
    {
        sort($values);
        $last = count($values) - 1;
        return ($values[$last >> 1] + $values[($last + 1) >> 1]) / 2;
    }
}
