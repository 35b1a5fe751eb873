<?php

declare(strict_types=1);

namespace Tusk\Tests\Server;

/** Retranslate-all. The other scenarios pass through it too, since it comes after 100 requests here. */
final class LayoutScenarios implements Scenarios
{
    private const HUGE_PAGE = 2 << 20;
    private const LARGE_SITE_FUNCTIONS = 200;

    public function scenarios(string $version): iterable
    {
        yield 'callees follow their callers, the hottest first' => $this->order(...);
        yield 'the work is spread over requests' => $this->spreadOverRequests(...);
        yield 'hot code ends on huge pages' => $this->hugePages(...);
        yield 'a restart during the census' => $this->restartDuringCensus(...);
    }

    private function order(Pool $pool): void
    {
        $pool->site->addFixture('layout');
        $pool->start(['tusk.disable_passes=inlining']);
        $pool->expect('index.php?rare', 'sum');
        $pool->tusk?->expectCompiled('rare');
        if ($pool->tusk !== null) {
            $pool->tusk->awaitPhase('index.php', 'counting');
            $pool->tusk->forgetLog();
            $pool->tusk->awaitPhase('index.php', 'done');
            $order = implode(' ', array_diff($pool->tusk->optimizedFunctions(), ['{main}']));
            Failure::unless($order === 'hotCaller hotCallee lukewarmCaller lukewarmCallee', "the order is $order");
            $pool->tusk->expectRunsCompiled('index.php');
        }
        $pool->expect('index.php?rare', 'sum');
    }

    private function startLargeSite(Pool $pool): void
    {
        $count = self::LARGE_SITE_FUNCTIONS;
        $body = implode(' ', array_map(fn(int $k): string => "\$a[\$n + $k] = \"$k\" . \$a[\$n];", range(1, 20)));
        $function = fn(int $n): string => "function f$n(\$a, \$n) { $body return count(\$a) + $n; }";
        $calls = "for (\$sum = 0, \$n = 1; \$n <= $count; \$n++) \$sum += ('f' . \$n)(['x'], 0); echo \"sum \$sum\";";
        $pool->site->write('index.php', '<?php ' . implode("\n", array_map($function, range(1, $count))) . $calls);
        $pool->start(['tusk.compile_budget=5', 'tusk.verify=0', 'tusk.retranslate_after=500']);
        $pool->tusk?->warm('index.php', "f$count");
    }

    private function spreadOverRequests(Pool $pool): void
    {
        $this->startLargeSite($pool);
        if ($pool->tusk !== null) {
            $pool->tusk->awaitPhase('index.php', 'compiling');
            $done = $pool->tusk->status()['retranslation']['translations'];
            Failure::unless($done > 0 && $done < self::LARGE_SITE_FUNCTIONS, "one request retranslates $done");
            $pool->tusk->awaitPhase('index.php', 'done');
            $pool->tusk->restartOpcache();
            $pool->tusk->warm('index.php', 'f1');
        }
        $pool->expect('index.php', 'sum');
    }

    private function hugePages(Pool $pool): void
    {
        $this->skipWithoutHugePages($pool);
        $this->startLargeSite($pool);
        if ($pool->tusk !== null) {
            $pool->tusk->awaitPhase('index.php', 'done');
            $pool->fetch('index.php');
            $status = $pool->tusk->status();
            $claimed = $status['retranslation']['huge_page_bytes'];
            $smaps = file_get_contents("/proc/{$status['pid']}/smaps_rollup");
            $mapped = preg_match('/^ShmemPmdMapped:\s*(\d+)/m', $smaps, $match) ? 1024 * $match[1] : 0;
            Failure::unless(
                $claimed >= self::HUGE_PAGE && $mapped >= $claimed,
                "$mapped bytes are on huge pages: " . json_encode($status),
            );
            $pool->tusk->restartOpcache();
            $pool->tusk->warm('index.php', 'f1');
        }
        $pool->expect('index.php', 'sum');
    }

    /** Asks the kernel, since Tusk's own count of zero may be the very fault that the test is for. */
    private function skipWithoutHugePages(Pool $pool): void
    {
        $probe = escapeshellarg($pool->site->compile('huge_page_probe'));
        $refusal = exec("LD_PRELOAD=$probe /bin/true");
        if ($refusal !== '') {
            throw new Skip("this machine gives no huge page of shared memory ($refusal)");
        }
    }

    private function restartDuringCensus(Pool $pool): void
    {
        $pool->site->addFixture('preload');
        $pool->start(["opcache.preload={$pool->site->path('preload.php')}"], workers: 2);
        $pool->tusk?->awaitPhase('index.php', 'counting');
        $pool->expect('index.php?file=custom.php', 'sum');
        $pool->tusk?->restartOpcache();
        $pool->tusk?->expectStatus(fn(array $now): bool => $now['retranslation']['phase'] === 'waiting', 'it goes on');
        $pool->tusk?->awaitPhase('index.php?file=custom.php', 'done');
        $pool->tusk?->expectStatus(fn(array $now): bool => $now['retranslation']['translations'] > 0, 'no work');
        $pool->expect('index.php?file=custom.php', 'sum');
    }
}
