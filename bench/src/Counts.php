<?php

declare(strict_types=1);

namespace Tusk\Bench;

use RuntimeException;
use Tusk\Paths\Paths;
use Tusk\Process\Process;

/** The instructions that each Tusk executes in a warm iteration of one workload. See README.md for the method. */
final class Counts implements Result
{
    private const SCRIPT_WARMUP = 5;
    private const WARMUP_REQUESTS = 120;
    private const ROUNDS = 2;

    /** @var array<string, float> by label */
    private array $millions = [];
    private ?string $baselineFailure = null;

    private function __construct(private readonly Workload $workload, private readonly Options $options)
    {
    }

    /** @param list<Contender> $contenders the interpreter, which only gives the checksum, and those to be counted */
    public static function take(Workload $workload, array $contenders, Options $options): self
    {
        $counts = new self($workload, $options);
        $app = $workload->isApplication() ? new Application($workload, $options) : null;
        try {
            [[, $checksum]] = $counts->iterate(array_shift($contenders), $app, 1);
            foreach ($contenders as $contender) {
                $outcome = $counts->recall($contender, $app, $checksum);
                match (true) {
                    is_float($outcome) => $counts->millions[$contender->label] = $outcome,
                    $contender->label === Contender::BASELINE => $counts->baselineFailure = $outcome,
                    default => throw new RuntimeException($outcome),
                };
            }
            return $counts;
        } finally {
            $app?->stop();
        }
    }

    public function cost(string $label): ?float
    {
        return $this->millions[$label] ?? null;
    }

    public function ratio(string $label, string $other): ?float
    {
        return isset($this->millions[$other]) ? $this->millions[$label] / $this->millions[$other] : null;
    }

    public function baselineFailure(): ?string
    {
        return $this->baselineFailure;
    }

    /** @return array<string, float> */
    public function jsonSerialize(): array
    {
        return $this->millions;
    }

    /** @return float|string millions of instructions, or what went wrong; only the baseline's count is kept */
    private function recall(Contender $contender, ?Application $app, string $checksum): float|string
    {
        $isKept = $contender->label === Contender::BASELINE;
        $file = $isKept ? Paths::cache() . '/counts/' . $this->identity($contender, $checksum) : '';
        if (is_file($file)) {
            return (float) file_get_contents($file);
        }
        try {
            $millions = $this->count($contender, $app, $checksum);
        } catch (RuntimeException $error) {
            return $error->getMessage();
        }
        if ($isKept) {
            @mkdir(dirname($file), recursive: true);
            file_put_contents("$file." . getmypid(), $millions);
            rename("$file." . getmypid(), $file);
        }
        return $millions;
    }

    private function count(Contender $contender, ?Application $app, string $checksum): float
    {
        $warmup = $this->options->warmup
            ?? ($app ? $app->iterationsFor(self::WARMUP_REQUESTS) : self::SCRIPT_WARMUP);
        $iterations = $this->iterate($contender, $app, $warmup + self::ROUNDS);
        foreach (array_diff(array_column($iterations, 1), [$checksum]) as $round => $wrong) {
            throw new RuntimeException("$contender->label gave $wrong in iteration $round, not $checksum");
        }
        return min(array_column(array_slice($iterations, $warmup), 0)) * Counter::INSTRUCTIONS_PER_NANOSECOND;
    }

    /** @return list<array{float, string}> */
    private function iterate(Contender $contender, ?Application $app, int $times): array
    {
        $runner = $contender->start($this->workload, $app, $this->options);
        try {
            return array_map(fn(): array => $runner->iterate(), range(1, $times));
        } finally {
            $runner->stop();
        }
    }

    /** A hash of all that a count depends on. */
    private function identity(Contender $contender, string $checksum): string
    {
        $sources = [$this->workload->path, dirname(__DIR__) . '/workloads/support', __FILE__];
        $files = explode("\n", trim(Process::outputOf(['find', ...$sources, '-type', 'f'])));
        $contents = array_map(md5_file(...), [...$files, ...$contender->binaries()]);
        sort($contents);
        $packages = ['php*', 'libc6', 'libpcre2-*', 'valgrind', ...$this->workload->packages()];
        $versions = Process::outputOf(['dpkg-query', '--show', ...$packages]);
        $processor = preg_grep('/^flags/', file('/proc/cpuinfo'));
        return md5(serialize([
            $contents, $versions, reset($processor), $checksum, $this->options->warmup,
            array_map($contender->command(...), ['php', 'php-cgi']),
        ]));
    }
}
