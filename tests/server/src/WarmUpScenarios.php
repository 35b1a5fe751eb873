<?php

declare(strict_types=1);

namespace Tusk\Tests\Server;

/** When a server compiles, at the default settings. */
final class WarmUpScenarios implements Scenarios
{
    private const PAGE = <<<'PHP'
        <?php
        function often($n) { return ($n * 31 + 7) % 1009 + strlen("x$n"); }
        function seldom($n) { return implode(',', [$n, often($n), $n * 2, "$n."]); }
        function work() { for ($sum = $i = 0; $i < 400; $i++) { $sum += often($i); } return $sum; }
        $log = fn() => substr_count((string) @file_get_contents(__DIR__ . '/tusk.log'), 'optimized ');
        $before = $log();
        echo 'sum ', work(), ' ', array_map('seldom', [5])[0];
        register_shutdown_function(fn() => print($log() === $before ? '' : ', compiled meanwhile'));
        PHP;

    public function scenarios(string $version): iterable
    {
        yield 'no visitor waits for the compiler' => $this->compilesAfterResponse(...);
        yield 'a long request compiles its own hot loop' => $this->compilesInLongRequest(...);
        yield 'resets under load find workers compiling' => $this->survivesResets(...);
    }

    private function compilesAfterResponse(Pool $pool): void
    {
        $pool->site->write('index.php', self::PAGE);
        $pool->start([...TuskSteps::DEFAULTS, 'tusk.retranslate_after=300']);
        $page = $pool->expect('index.php', 'sum ');
        Failure::unless(!str_contains($page, 'meanwhile'), $page);
        // These two steps fail if a page changes.
        $pool->tusk?->warm('index.php', 'seldom');
        $pool->tusk?->awaitPhase('index.php', 'done');
        $pool->tusk?->expectStatus(fn(array $all): bool => $all['retranslation']['translations'] > 0, 'none is packed');
        $first = $pool->tusk?->optimizedFunctions()[0];
        Failure::unless($first !== 'seldom', 'the function that runs least comes first');
    }

    private function compilesInLongRequest(Pool $pool): void
    {
        $pool->site->write('index.php', <<<'PHP'
            <?php
            function spin() { for ($sum = $i = 0; $i < 30_000_000; $i++) { $sum += $i & 3; } return $sum; }
            echo 'sum ', spin();
            PHP);
        $pool->start(TuskSteps::DEFAULTS);
        $pool->tusk?->expectRunsCompiled('index.php');
        $pool->expect('index.php', 'sum 45000000');
    }

    private function survivesResets(Pool $pool): void
    {
        $functions = array_map(
            fn(int $n): string => "function f$n(\$a) { return crc32(\"$n \$a\") % 1009 + \$a * $n; }",
            range(1, 100),
        );
        $calls = 'for ($sum = $i = 0; $i < 20000; $i++) $sum += ("f" . ($i % 100 + 1))($i); echo "sum $sum";';
        $pool->site->write('index.php', '<?php ' . implode("\n", $functions) . $calls);
        $pool->site->write('reset.php', '<?php opcache_reset(); require __DIR__ . "/index.php";');
        $pool->start(TuskSteps::DEFAULTS, workers: 4);
        $page = $pool->expect('index.php', 'sum ');
        $next = fn(int $number): string => $number % 40 === 39 ? 'reset.php' : 'index.php';
        $pool->tusk?->load(2, 600, $next, fn(string $address, string $body): bool => $body === $page);
        $pool->tusk?->expectStatus(
            fn(array $status): bool => $status['restarts'] > 0 && $status['translations']['optimized'] > 100,
            'the cache has not been filled again and again',
        );
    }
}
