<?php

declare(strict_types=1);

namespace Tusk\Generator\Fuzz;

use Tusk\Generator\Program\Shape;
use Tusk\Process\Forks;
use Tusk\Process\Process;

/** Shares the batches of a run among processes, and adds up what they find. */
final class Campaign
{
    private const BATCHES_PER_PROGRESS_LINE = 100;

    public function __construct(private readonly Options $options)
    {
    }

    public function run(): Tally
    {
        $directory = sys_get_temp_dir() . '/tusk-fuzz-' . bin2hex(random_bytes(4));
        $tasks = [];
        for ($job = 0; $job < ($this->options->file === null ? $this->options->jobs : 1); $job++) {
            mkdir("$directory/$job", 0700, true);
            $tasks[$job] = fn (): Tally => $this->work($job, "$directory/$job");
        }
        $total = new Tally();
        foreach (Forks::results($tasks, count($tasks)) as $job => $tally) {
            if ($tally === null) {
                echo "FAIL job $job ended early\n";
                $total->failed++;
            } else {
                $total->add($tally);
            }
        }
        Process::outputOf(['rm', '-rf', $directory]);
        return $total;
    }

    private function work(int $job, string $directory): Tally
    {
        $worker = new Worker($this->options, $directory);
        $file = $this->options->file;
        return $file === null ? $worker->runSeeds($this->batches($job)) : $worker->runFile($file);
    }

    /** @return iterable<int> */
    private function batches(int $job): iterable
    {
        $first = intdiv($this->options->firstSeed, Shape::BATCH_SEEDS);
        $last = intdiv($this->options->lastSeed, Shape::BATCH_SEEDS);
        for ($batch = $first; $batch <= $last; $batch++) {
            // Shifted in each turn, or a job would get the same PHP version every time.
            $offset = $batch - $first;
            if (($offset + intdiv($offset, $this->options->jobs)) % $this->options->jobs !== $job) {
                continue;
            }
            if ($offset > 0 && $offset % self::BATCHES_PER_PROGRESS_LINE === 0) {
                echo 'at seed ', $batch * Shape::BATCH_SEEDS, "\n";
            }
            yield $batch;
        }
    }
}
