<?php

declare(strict_types=1);

namespace Tusk\Process;

/** Does pieces of work side by side, each in a fork of this process. */
final class Forks
{
    /**
     * @template K of array-key
     * @template T
     * @param array<K, \Closure(): T> $tasks whose results must survive serialize()
     * @return \Generator<K, ?T> in the order of the tasks; null for one whose process ended early
     */
    public static function results(array $tasks, int $jobs): \Generator
    {
        [$waiting, $running, $files] = [$tasks, [], []];
        foreach (array_keys($tasks) as $key) {
            while (isset($waiting[$key]) || in_array($key, $running, true)) {
                foreach (array_slice($waiting, 0, $jobs - count($running), true) as $next => $task) {
                    $files[$next] = tempnam(sys_get_temp_dir(), 'tusk-result-');
                    $running[self::start($task, $files[$next])] = $next;
                    unset($waiting[$next]);
                }
                usleep(20_000);
                // Not any child: the status of a Process is that object's to collect.
                $isRunning = static fn (int $id): bool => pcntl_waitpid($id, $status, WNOHANG) === 0;
                $running = array_filter($running, $isRunning, ARRAY_FILTER_USE_KEY);
            }
            $text = file_get_contents($files[$key]);
            unlink($files[$key]);
            yield $key => $text === '' ? null : unserialize($text);
        }
    }

    private static function start(\Closure $task, string $resultFile): int
    {
        $id = pcntl_fork();
        if ($id === 0) {
            file_put_contents($resultFile, serialize($task()));
            exit(0);
        }
        return $id > 0 ? $id : throw new \RuntimeException('cannot fork');
    }
}
