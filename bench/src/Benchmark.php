<?php

declare(strict_types=1);

namespace Tusk\Bench;

use Tusk\Process\Process;

/** Measures the chosen workloads on each PHP version, and reports. */
final class Benchmark
{
    /** @var array<string, array<string, array<string, mixed>>> the JSON report: by version, section and name */
    private array $report = [];

    public function __construct(private readonly Options $options)
    {
    }

    /** @return bool whether every workload ran, with the same results under all contenders */
    public function run(): bool
    {
        if (!is_dir($this->options->scratch)) {
            mkdir($this->options->scratch, 0700);
        }
        $groups = [];
        foreach ($this->options->workloads as $workload) {
            $groups[$workload->group][] = $workload;
        }
        foreach ($this->options->versions() as $version) {
            $contenders = Contender::lineUp($version, $this->options);
            $table = new Table(array_column($contenders, 'label'));
            $table->printHeader($version);
            foreach ($groups as $workloads) {
                $this->runGroup($version, $workloads, $contenders, $table);
            }
        }
        if ($this->options->json !== null) {
            $json = json_encode($this->report, JSON_PRETTY_PRINT | JSON_UNESCAPED_SLASHES);
            file_put_contents($this->options->json, "$json\n");
        }
        return !array_column($this->report, 'failed');
    }

    /**
     * @param non-empty-list<Workload> $workloads
     * @param list<Contender> $contenders
     */
    private function runGroup(string $version, array $workloads, array $contenders, Table $table): void
    {
        $group = $workloads[0]->group;
        $measurements = [];
        $complete = true;
        foreach ($workloads as $workload) {
            $name = "$group/$workload->name";
            if ($missing = self::missingExtensions($workload, $contenders[0])) {
                $this->report[$version]['left_out'][$name] = $reason = 'this PHP has no ' . implode(', ', $missing);
                $table->printNote($name, "left out: $reason");
                continue;
            }
            try {
                $measurements[] = $measurement = Measurement::take($workload, $contenders, $this->options);
                $this->report[$version]['workloads'][$name] = $measurement;
                $table->printMeasurement($name, $measurement);
            } catch (\RuntimeException $error) {
                $this->report[$version]['failed'][$name] = $error->getMessage();
                $table->printNote($name, "FAILED: {$error->getMessage()}");
                $complete = false;
            }
        }
        if ($complete && $measurements) {
            $this->report[$version]['geometric_means'][$group] = $means = $table->geometricMeans($measurements);
            $table->printMeans($group, $means);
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
