<?php

declare(strict_types=1);

namespace Tusk\Generator\Fuzz;

use Tusk\Generator\Reduce\Reducer;
use Tusk\Process\Process;

/** Saves a failing program, reduces it, and says how to repeat it. */
final class Investigator
{
    private const REFERENCE_SECONDS = 0.5;
    private const HANG_SECONDS = 2.0;
    private const RUNS_PER_REFERENCE_PROCESS = 200;
    private const BROKEN = '/^(Parse error|ParseError|Fatal error: (?!Uncaught))/m';

    private int $runs = 0;
    private string $explanation = '';

    public function __construct(private readonly Options $options)
    {
    }

    /** @param string $batchStart the first seed that ran in the same process */
    public function report(Failure $failure, Comparison $comparison, string $batchStart): string
    {
        $configuration = $comparison->configuration;
        $this->explanation = $failure->explanation;
        $file = $this->save("$failure->name.php", $failure->code);
        $lines = ["program: $file" . (preg_match('~^<\?php // (.*)~', $failure->code, $plan) ? " ($plan[1])" : '')];
        if (!$this->failsAlone($failure->code, $failure->fault, $comparison, $this->options->timeoutSeconds)) {
            $lines[] = 'It did not fail again in a process of its own. Repeat its batch:';
            $lines[] = "tools/generator/fuzz {$configuration->flags()} $batchStart-$failure->name";
        } else {
            if ($this->options->reduceSeconds > 0) {
                $code = $this->reduce($failure, $comparison);
                $file = $this->save("$failure->name.reduced.php", $code);
                $lines[] = "reduced: $file (" . substr_count($code, "\n") . ' lines)';
            }
            $requests = $comparison->requestsOf($failure->code);
            $arguments = ['-q', ...$requests > 1 ? ["-T$requests"] : [], $file];
            $lines[] = 'expected from: ' . Process::shellLine([...$configuration->referenceCommand(), ...$arguments]);
            $subject = $configuration->subjectCommand($file);
            $lines[] = 'actual from:   ' . Process::shellLine([...$subject, ...$arguments]);
        }
        return "FAIL $failure->name ({$configuration->name()}): {$failure->fault->value}\n"
            . preg_replace('/^/m', '    ', implode("\n", [$this->explanation, ...$lines])) . "\n";
    }

    private function reduce(Failure $failure, Comparison $comparison): string
    {
        $stillFails = fn (string $code): bool => $this->failsAlone($code, $failure->fault, $comparison, null);
        return (new Reducer($stillFails, $this->options->reduceSeconds))->reduce($failure->code);
    }

    /** @param ?float $seconds null for a candidate of the reducer, which is dropped soon if it does not end */
    private function failsAlone(string $code, Fault $fault, Comparison $comparison, ?float $seconds): bool
    {
        if (++$this->runs % self::RUNS_PER_REFERENCE_PROCESS === 0) {
            $comparison->reference->stop();
        }
        $file = $comparison->write($code);
        $requests = $comparison->requestsOf($code);
        $expected = $comparison->reference->run($file, $requests, $seconds ?? self::REFERENCE_SECONDS);
        // Where memory runs out is an allowed difference. A program that means to bail out does not display it.
        if ($expected->fault !== null || preg_match(self::BROKEN, $expected->output)) {
            return false;
        }
        $actual = $comparison->subject->run($file, $requests, $seconds ?? self::HANG_SECONDS);
        $comparison->subject->stop();
        if ($actual->faultAgainst($expected) !== $fault || $comparison->doubtAbout($file, $expected, $actual)) {
            return false;
        }
        $this->explanation = $actual->explainAgainst($expected);
        return true;
    }

    private function save(string $name, string $code): string
    {
        is_dir($this->options->output) || @mkdir($this->options->output, recursive: true);
        file_put_contents("{$this->options->output}/$name", $code);
        return realpath("{$this->options->output}/$name");
    }
}
