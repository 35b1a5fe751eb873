<?php

declare(strict_types=1);

namespace Tusk\Bench;

/** Takes a measure other than warm speed on each PHP version, and reports. */
final class Figures
{
    /** @var array<string, array<string, array<string, float>|string>> figures or a remark, by version and subject */
    private array $report = [];
    private bool $hasFailed = false;

    public function __construct(private readonly Options $options)
    {
    }

    /** @return bool whether all went well */
    public function run(): bool
    {
        is_dir($this->options->scratch) || mkdir($this->options->scratch, 0700);
        foreach ($this->options->versions() as $version) {
            $measure = match ($this->options->measure) {
                'overhead' => new Overhead(),
                'short-run' => new ShortRun($this->options),
                'scaling' => new Scaling($this->options),
                'slowdowns' => new Slowdowns($this->options),
                'suites' => new TestSuites($this->options),
                'remedies' => new Remedies($this->options),
                default => null,
            };
            if ($measure !== null) {
                $this->note($version, $this->options->measure, fn(): array => $measure->take($version));
            }
            foreach ($this->options->workloads as $workload) {
                $this->note($version, $workload->name, fn(): array|string => $this->take($workload, $version));
            }
        }
        if ($this->options->json !== null) {
            file_put_contents($this->options->json, json_encode($this->report, JSON_PRETTY_PRINT) . "\n");
        }
        return !$this->hasFailed;
    }

    /** @return array<string, float>|string */
    private function take(Workload $workload, string $version): array|string
    {
        if ($missing = Benchmark::missingExtensions($workload, Contender::interpreter($version))) {
            return 'left out: this PHP has no ' . implode(', ', $missing);
        }
        return match (true) {
            $this->options->measure === 'warm-up' => (new WarmUp($this->options))->take($workload, $version),
            $this->options->measure === 'cold-start' => (new ColdStart($this->options))->take($workload, $version),
            default => (new Throughput($this->options))->take($workload, $version),
        };
    }

    /** @param \Closure(): (array<string, float>|string) $take */
    private function note(string $version, string $subject, \Closure $take): void
    {
        try {
            $result = $take();
        } catch (\RuntimeException $error) {
            $result = "FAILED: {$error->getMessage()}";
            $this->hasFailed = true;
        }
        $this->report[$version][$subject] = $result;
        echo "\nPHP $version, $subject\n", is_string($result) ? "  $result\n" : '';
        foreach (is_array($result) ? $result : [] as $name => $figure) {
            printf("  %-56s %9.2f\n", $name, $figure);
        }
    }
}
