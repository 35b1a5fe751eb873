<?php

declare(strict_types=1);

namespace Tusk\Bench;

use RuntimeException;
use Tusk\Process\Process;
use Tusk\Tests\Corpus\Php;
use Tusk\Tests\Corpus\Suites\SuiteRunner;

/** The CPU time of the corpus's PHPUnit suites, over the interpreter's. Most of their code runs only a few times. */
final class TestSuites
{
    /** A short suite is the most disturbed by noise, and the cheapest to repeat. */
    private const SECONDS_WORTH_REPEATING = 8;

    public function __construct(private readonly Options $options)
    {
    }

    /** @return list<string> */
    public static function packages(): array
    {
        $packages = array_map(fn(SuiteRunner $each): array => $each->packages(), array_values(self::runners()));
        return array_merge(['iproute2'], ...$packages);
    }

    /** @return array<string, float> */
    public function take(string $version): array
    {
        $runners = self::runners();
        $interpreter = new Php($version, []);
        $tusk = $interpreter->withTusk([], '');
        $directory = "{$this->options->scratch}/suite";
        $figures = [];
        foreach ($runners as $name => $runner) {
            if ($this->options->names !== [] && !in_array($name, $this->options->names, true)) {
                continue;
            }
            Process::outputOf(['rm', '-rf', $directory]);
            mkdir($directory);
            $runner->prepare($directory);
            $time = fn(Php $php): float => ($fault = $runner->run($php, 1)->fault) === null
                ? $runner->cpuSeconds
                : throw new RuntimeException("$name: $fault");
            [$plain, $tested] = [[], []];
            while (count($plain) < $this->options->rounds && array_sum($plain) < self::SECONDS_WORTH_REPEATING) {
                [$plain[], $tested[]] = [$time($interpreter), $time($tusk)];
            }
            $title = sprintf('%s (%.1f s)', $name, Measurement::median($plain));
            $figures[$title] = Measurement::median(array_map(fdiv(...), $tested, $plain));
        }
        return $figures;
    }

    /** @return array<string, SuiteRunner> */
    private static function runners(): array
    {
        $corpus = dirname(__DIR__, 2) . '/tests/corpus';
        require_once "$corpus/autoload.php";
        return array_map(fn(object $suite): SuiteRunner => new SuiteRunner($suite), require "$corpus/suites.php");
    }
}
