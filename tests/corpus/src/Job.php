<?php

declare(strict_types=1);

namespace Tusk\Tests\Corpus;

use RuntimeException;
use Tusk\Paths\Paths;
use Tusk\Process\Process;

/** One program on one PHP version, in every mode. It prints a line for each run. */
final class Job
{
    /** Beyond this share of varying results, a comparison says too little. */
    private const MOST_VARYING = 0.05;
    private const SHOWN_LINES = 16;
    private const SHOWN_COLUMNS = 200;

    private readonly Php $interpreter;
    private readonly string $scratch;
    /** @var array<int, Oracle> by seed */
    private array $oracles = [];

    public function __construct(
        private readonly string $name,
        private readonly Program $program,
        private readonly string $version,
        private readonly Options $options,
    ) {
        $this->interpreter = new Php($version, $options->settings);
        $this->scratch = trim(Process::outputOf(['mktemp', '-d', '-t', 'corpus.XXXXXX']));
        register_shutdown_function(fn (): string => Process::outputOf(['rm', '-rf', $this->scratch]));
    }

    public function run(): void
    {
        if ($missing = array_diff($this->program->extensions(), $this->interpreter->extensions())) {
            echo "left out: $this->name, because PHP $this->version lacks ", implode(', ', $missing), "\n";
            return;
        }
        try {
            mkdir("$this->scratch/program");
            $this->program->prepare("$this->scratch/program");
            foreach ($this->options->seeds as $index => $seed) {
                foreach ($this->options->modes as $mode) {
                    if ($index === 0 || $mode->isStress() || $this->program->isShuffled()) {
                        $this->check($mode, $seed);
                    }
                }
            }
        } catch (RuntimeException $problem) {
            echo "FAILED $this->name, PHP $this->version: " . self::indented($problem->getMessage()) . "\n";
        }
    }

    private function check(Mode $mode, int $seed): void
    {
        $oracle = $this->oracles[$this->program->isShuffled() ? $seed : 0]
            ??= new Oracle($this->program, $this->interpreter, $seed);
        $logPath = "$this->scratch/tusk.log";
        file_put_contents($logPath, '');
        $withTusk = $mode !== Mode::Interpreter;
        $php = $withTusk ? $this->interpreter->withTusk($mode->settings($seed), $logPath) : $this->interpreter;

        $start = hrtime(true);
        $actual = $this->program->run($php, $seed);
        $seconds = (hrtime(true) - $start) / 1e9;

        $log = new TuskLog($logPath);
        $differences = match (true) {
            $actual->fault !== null => self::differencesBeforeFault($actual, $oracle),
            $withTusk => $oracle->steadyDifferences($actual),
            default => $actual->differencesFrom($oracle->expected),
        };
        [$total, $varying] = [count($oracle->expected->results), count($oracle->varying)];
        $fault = $actual->fault ?? match (true) {
            $differences !== [] => count($differences) . " of $total results differ",
            $varying > self::MOST_VARYING * $total => "$varying of $total results vary on the interpreter",
            $withTusk && !($log->enteredCompiledCode && $log->translations > 0) => 'no compiled code ran',
            default => null,
        };

        $title = "$this->name, PHP $this->version, $mode->value, seed $seed";
        if ($fault === null) {
            $counts = ($total - $varying) . ' equal, ' . ($varying ? "$varying vary, " : '');
            printf("ok %5.1f s  %s: %s%d translations\n", $seconds, $title, $counts, $log->translations);
        } else {
            $evidence = $this->keepEvidence("$mode->value-$seed", $oracle->expected, $actual, $differences);
            $report = "$fault\n$evidence\nrepeat: {$this->commandToRepeat($mode, $seed)}";
            echo "FAILED $title: " . self::indented($report) . "\n";
        }
    }

    /** @return list<string> */
    private static function differencesBeforeFault(Transcript $actual, Oracle $oracle): array
    {
        $differences = array_diff($actual->differencesFrom($oracle->expected), $oracle->varying);
        return array_values(array_intersect($differences, array_keys($actual->results)));
    }

    /**
     * @param list<string> $differences
     * @return string the start of the difference, and where the rest is
     */
    private function keepEvidence(string $run, Transcript $expected, Transcript $actual, array $differences): string
    {
        $directory = Paths::build() . '/corpus/' . strtr($this->name, '/', '-') . "-$this->version-$run";
        is_dir($directory) || mkdir($directory, recursive: true);
        file_put_contents("$directory/expected", $expected->excerpt($differences));
        file_put_contents("$directory/actual", $actual->excerpt($differences));
        copy("$this->scratch/tusk.log", "$directory/tusk.log");

        $command = ['diff', '--text', '--unified=0', 'expected', 'actual'];
        $diff = new Process($command, streams: Process::CAPTURED, directory: $directory);
        $diff->wait();
        $lines = array_slice(explode("\n", $diff->output()), 2, self::SHOWN_LINES);
        $first = $differences === [] ? [] : ["first in $differences[0]"];
        $shorten = static fn (string $line): string => substr($line, 0, self::SHOWN_COLUMNS);
        return implode("\n", [...array_map($shorten, array_filter([...$first, ...$lines])), "kept in $directory"]);
    }

    private function commandToRepeat(Mode $mode, int $seed): string
    {
        $command = ["TUSK_PHP=$this->version", 'tests/slow/corpus', "--modes=$mode->value", "--seeds=$seed"];
        if ($this->program->isShuffled()) {
            $command[] = "--requests={$this->options->requests}";
        }
        foreach ($this->options->settings as $setting) {
            array_push($command, '-d', $setting);
        }
        return Process::shellLine([...$command, "$this->name$"]);
    }

    private static function indented(string $text): string
    {
        return str_replace("\n", "\n    ", rtrim($text));
    }
}
