<?php

declare(strict_types=1);

namespace Tusk\Generator\Fuzz;

use Tusk\Generator\Grammar\Grammar;
use Tusk\Generator\Program\Plan;
use Tusk\Generator\Program\ProgramBuilder;
use Tusk\Generator\Program\Shape;

/** One job: compares batch after batch. */
final class Worker
{
    /** Far more than a sound program needs on the interpreter. */
    private const REFERENCE_SECONDS = 3.0;

    private readonly Tally $tally;
    private readonly Investigator $investigator;

    public function __construct(private readonly Options $options, private readonly string $directory)
    {
        $this->tally = new Tally();
        $this->investigator = new Investigator($options);
    }

    /** @param iterable<int> $batches */
    public function runSeeds(iterable $batches): Tally
    {
        $grammar = Grammar::load();
        foreach ($batches as $batch) {
            $configuration = new Configuration($this->options, $batch);
            $first = max($this->options->firstSeed, $batch * Shape::BATCH_SEEDS);
            $last = min($this->options->lastSeed, ($batch + 1) * Shape::BATCH_SEEDS - 1);
            $programs = [];
            foreach (range($first, $last) as $seed) {
                $plan = Plan::draw($seed, $configuration->shape, $configuration->version, $this->options->themes);
                $programs[$seed] = (new ProgramBuilder($grammar, $plan))->build();
            }
            // A program's builders refer to each other, and a large process is slow to start others.
            gc_collect_cycles();
            $this->runBatch($configuration, $programs);
            if ($this->tally->failed >= $this->options->maxFailures) {
                break;
            }
        }
        return $this->tally;
    }

    public function runFile(string $file): Tally
    {
        $options = $this->options;
        $configurations = count($options->versions) * count($options->opcache) * count($options->modes);
        for ($batch = 0; $batch < $configurations && $this->tally->failed === 0; $batch++) {
            $this->runBatch(new Configuration($options, $batch), [basename($file, '.php') => file_get_contents($file)]);
        }
        return $this->tally;
    }

    /** @param array<int|string, string> $programs by seed or name */
    private function runBatch(Configuration $configuration, array $programs): void
    {
        $comparison = new Comparison($configuration, $this->options, $this->directory);
        if ($configuration->startsFromProfile) {
            $comparison->train($programs);
        }
        $failures = [];
        $passed = $this->tally->passed;
        foreach ($programs as $name => $code) {
            $failure = $this->compare($comparison, (string) $name, $code);
            if ($failure !== null) {
                $failures[] = $failure;
                // The process may be damaged, and the next program should not take the blame.
                $comparison->subject->stop();
                if (++$this->tally->failed >= $this->options->maxFailures) {
                    break;
                }
            }
        }
        $this->requireCompiledCode($configuration, $comparison->finish(), $this->tally->passed - $passed);
        foreach ($failures as $failure) {
            echo $this->investigator->report($failure, $comparison, (string) array_key_first($programs));
            $comparison->finish();
        }
    }

    private function compare(Comparison $comparison, string $name, string $code): ?Failure
    {
        $file = $comparison->write($code);
        $requests = $comparison->requestsOf($code);
        $expected = $comparison->reference->run($file, $requests, self::REFERENCE_SECONDS);
        $ended = $this->options->file !== null
            || substr_count($expected->output, ProgramBuilder::LAST_WORDS) === $requests;
        if (preg_match('/^(Parse error|ParseError): .*/m', $expected->output, $complaint)) {
            return new Failure($name, $code, Fault::Difference, "the generator is at fault: $complaint[0]");
        }
        if ($expected->fault !== null || !$ended) {
            return $this->skip($name, $expected->diagnosis ?: trim(substr($expected->output, -200)));
        }
        $actual = $comparison->subject->run($file, $requests, $this->options->timeoutSeconds);
        $this->tally->requests += $requests;
        $fault = $actual->faultAgainst($expected);
        if ($fault === null) {
            $this->tally->passed++;
            return null;
        }
        if (($doubt = $comparison->doubtAbout($file, $expected, $actual)) !== null) {
            $comparison->reference->stop();
            $comparison->subject->stop();
            return $this->skip($name, $doubt);
        }
        return new Failure($name, $code, $fault, $actual->explainAgainst($expected));
    }

    private function skip(string $name, string $reason): null
    {
        $this->tally->skipped++;
        echo "SKIP $name on the interpreter: ", strtr($reason, "\n", ' '), "\n";
        return null;
    }

    /** Agreement proves nothing if Tusk only stood by. */
    private function requireCompiledCode(Configuration $configuration, string $log, int $passed): void
    {
        $before = $this->tally->requestsInCompiledCode;
        $this->tally->readLog($log);
        $idle = $this->tally->requestsInCompiledCode === $before;
        if ($idle && $passed > 0 && $this->options->subject === Subject::Tusk && $this->options->file === null) {
            echo "FAIL {$configuration->name()}: $passed programs ran, and none entered compiled code\n";
            $this->tally->passed -= $passed;
            $this->tally->failed += $passed;
        }
    }
}
