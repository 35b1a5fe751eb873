<?php

declare(strict_types=1);

namespace Tusk\Generator\Fuzz;

use Tusk\Generator\Program\Shape;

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
        $children = [];
        for ($job = 0; $job < ($this->options->file === null ? $this->options->jobs : 1); $job++) {
            mkdir("$directory/$job", 0700, true);
            $children[$job] = pcntl_fork();
            if ($children[$job] === 0) {
                file_put_contents("$directory/$job/tally", serialize($this->work($job, "$directory/$job")));
                exit(0);
            }
        }
        $total = new Tally();
        foreach ($children as $job => $child) {
            pcntl_waitpid($child, $status);
            if (is_file("$directory/$job/tally")) {
                $total->add(unserialize(file_get_contents("$directory/$job/tally")));
            } else {
                echo "FAIL job $job ended early\n";
                $total->failed++;
            }
            array_map(unlink(...), glob("$directory/$job/*"));
            rmdir("$directory/$job");
        }
        rmdir($directory);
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
