<?php

declare(strict_types=1);

namespace Tusk\Tests;

use Fiber;

/** Runs several tests at once. A test is a Fiber that suspends while it waits for a process. */
final class Scheduler
{
    private const POLL_MICROSECONDS = 2000;

    /**
     * Runs those whose names match a pattern, and prints the counts.
     *
     * @param array<string, \Closure> $tests
     * @param list<string> $patterns
     * @return int the exit status
     */
    public static function runMatching(array $tests, array $patterns): int
    {
        $names = preg_grep('~' . implode('|', $patterns) . '~', array_keys($tests));
        $failed = self::run(array_intersect_key($tests, array_flip($names)), (int) getenv('TUSK_JOBS'));
        printf("%d passed, %d failed\n", count($names) - $failed, $failed);
        return $names && !$failed ? 0 : 1;
    }

    /**
     * @param array<string, \Closure> $tests
     * @return int how many failed
     */
    private static function run(array $tests, int $jobs): int
    {
        $waiting = array_map(fn(\Closure $test): Fiber => new Fiber($test), $tests);
        $failed = 0;
        while ($waiting) {
            foreach (array_slice($waiting, 0, $jobs) as $name => $fiber) {
                try {
                    $fiber->isStarted() ? $fiber->resume() : $fiber->start();
                } catch (Failure $failure) {
                    echo "FAILED $name: {$failure->getMessage()}\n";
                    $failed++;
                }
                if ($fiber->isTerminated()) {
                    unset($waiting[$name]);
                }
            }
            usleep(self::POLL_MICROSECONDS);
        }
        return $failed;
    }
}
