<?php

declare(strict_types=1);

namespace Tusk\Bench;

use Tusk\Paths\Builds;
use Tusk\Process\Forks;
use Tusk\Process\Process;

/** Measures the chosen workloads on each PHP version, and reports. */
final class Benchmark
{
    /** @var array<string, array<string, array<string, mixed>>> the JSON report: by version, section and name */
    private array $report = [];
    private bool $hasFailed = false;

    public function __construct(private readonly Options $options)
    {
    }

    /** @return bool whether every workload ran, with the same results under all contenders */
    public function run(): bool
    {
        if (!is_dir($this->options->scratch)) {
            mkdir($this->options->scratch, 0700);
        }
        foreach ($this->options->versions() as $version) {
            $contenders = Contender::lineUp($version, $this->options);
            if ($this->options->measure === 'speed') {
                $this->time($version, $contenders);
            }
            if ($this->options->countsInstructions()) {
                $this->count($version, $contenders);
            }
        }
        if ($this->options->json !== null) {
            $json = json_encode($this->report, JSON_PRETTY_PRINT | JSON_UNESCAPED_SLASHES);
            file_put_contents($this->options->json, "$json\n");
        }
        return !$this->hasFailed;
    }

    /** @param list<Contender> $contenders */
    private function time(string $version, array $contenders): void
    {
        $take = fn(Workload $workload): Result => Measurement::take($workload, $contenders, $this->options);
        $table = Table::ofTimes(array_column($contenders, 'label'));
        $this->report[$version] = $this->tabulate($version, $table, $take, 1);
    }

    /** @param list<Contender> $contenders */
    private function count(string $version, array $contenders): void
    {
        // Under the emulator, times say little. So there the peer is counted too.
        $isEmulated = $version === Builds::EMULATED;
        $counter = $isEmulated ? new EmulatorCounter() : new ValgrindCounter();
        $isCounted = fn(Contender $each): bool => $each->isTusk() || ($isEmulated && $each->label === Contender::PEER);
        $counted = array_map(
            fn(Contender $each): Contender => $each->countedBy($counter),
            array_filter($contenders, $isCounted),
        );
        $take = fn(Workload $workload): Result
            => Counts::take($workload, [Contender::interpreter($version), ...$counted], $this->options);
        $table = Table::ofCounts(array_column($counted, 'label'));
        // Unlike times, counts do not mind what else is running.
        $jobs = (int) Process::outputOf(['nproc']);
        $this->report[$version]['instructions'] = $this->tabulate($version, $table, $take, $jobs);
    }

    /**
     * @param \Closure(Workload): Result $take
     * @return array<string, array<string, mixed>> by section and name
     */
    private function tabulate(string $version, Table $table, \Closure $take, int $jobs): array
    {
        $table->printHeader($version);
        $workloads = $this->options->workloads;
        $task = fn(Workload $each): \Closure => fn(): array => self::attempt($each, $version, $take);
        [$sections, $results, $isComplete] = [[], [], true];
        foreach (Forks::results(array_map($task, $workloads), $jobs) as $number => $outcome) {
            [$section, $result] = $outcome ?? ['failed', 'the harness has crashed'];
            $group = $workloads[$number]->group;
            $name = "$group/{$workloads[$number]->name}";
            $sections[$section][$name] = $result;
            if ($result instanceof Result) {
                $table->printResult($name, $results[] = $result);
                if (($failure = $result->baselineFailure()) !== null) {
                    $sections['baseline_failed'][$name] = $failure;
                    $table->printNote('', "left out of the mean against the baseline: $failure");
                }
            } elseif ($section === 'failed') {
                $table->printNote($name, "FAILED: $result");
                [$this->hasFailed, $isComplete] = [true, false];
            } else {
                $table->printNote($name, "left out: $result");
            }
            if ($group !== ($workloads[$number + 1]->group ?? null)) {
                if ($isComplete && $results) {
                    $table->printMeans($group, $sections['geometric_means'][$group] = $table->geometricMeans($results));
                }
                [$results, $isComplete] = [[], true];
            }
        }
        return $sections;
    }

    /**
     * @param \Closure(Workload): Result $take
     * @return array{string, Result|string} the section of the report, and the result or why there is none
     */
    private static function attempt(Workload $workload, string $version, \Closure $take): array
    {
        try {
            $missing = self::missingExtensions($workload, Contender::interpreter($version));
            return $missing
                ? ['left_out', 'this PHP has no ' . implode(', ', $missing)]
                : ['workloads', $take($workload)];
        } catch (\RuntimeException $error) {
            return ['failed', $error->getMessage()];
        }
    }

    /** @return array<string> */
    public static function missingExtensions(Workload $workload, Contender $interpreter): array
    {
        $needed = $workload->specification()['extensions'] ?? [];
        if (!$needed) {
            return [];
        }
        $modules = Process::outputOf([...$interpreter->command('php-cgi'), '-m']);
        return array_diff($needed, explode("\n", $modules));
    }
}
