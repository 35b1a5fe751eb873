<?php

declare(strict_types=1);

namespace Tusk\Tests\Server;

final class MemorySample
{
    private const SLACK = 1.25;

    private function __construct(public readonly int $cacheBytes, public readonly int $workerBytes)
    {
    }

    /** Tusk's caches, and the private memory of the largest worker beyond what is known not to be Tusk's. */
    public static function take(Pool $pool, int $foreignBytes = 0): self
    {
        $status = $pool->tusk->status();
        $kilobytes = [0];
        foreach ($pool->server->workers() as $worker) {
            preg_match('/^RssAnon:\s*(\d+)/m', (string) @file_get_contents("/proc/$worker/status"), $match);
            $kilobytes[] = (int) ($match[1] ?? 0);
        }
        return new self($status['code_bytes'] + $status['metadata_bytes'], 1024 * max($kilobytes) - $foreignBytes);
    }

    /**
     * The peaks of the second half are about those of the first.
     *
     * @param list<self> $samples
     * @param list<string> $kinds
     * @return string the figures
     */
    public static function expectLevel(array $samples, array $kinds = ['cacheBytes', 'workerBytes']): string
    {
        $halves = array_chunk($samples, intdiv(count($samples) + 1, 2));
        $figures = [];
        foreach ($kinds as $figure) {
            [$first, $second] = array_map(fn(array $half): int => max(array_column($half, $figure)), $halves);
            $figures[] = "peak $figure $first, then $second";
            Failure::unless($second <= self::SLACK * $first, 'memory grows: ' . end($figures));
        }
        return implode('; ', $figures);
    }
}
