<?php

declare(strict_types=1);

namespace Tusk\Tests\Server;

use Tusk\Paths\Builds;

/** Limits, signals, and code that is not worth compiling. */
final class LimitScenarios implements Scenarios
{
    public function scenarios(string $version): iterable
    {
        yield 'time and memory limits stop compiled code' => $this->limits(...);
        yield 'frequent interrupts change no result' => $this->interrupts(...);
        yield 'huge code that runs once is not compiled' => $this->hugeScript(...);
        yield 'a worker that keeps calling eval' => $this->endlessEval(...);
        yield 'compile work in a request is bounded' => $this->compileBudget(...);
    }

    private function limits(Pool $pool): void
    {
        $pool->site->addFixture('limits');
        $pool->start();
        foreach (['spin' => 'Maximum execution time of 1 second', 'grow' => 'Allowed memory size'] as $work => $error) {
            $pool->tusk?->warm("index.php?work=$work&end=500", $work);
            foreach (['', '&fiber'] as $place) {
                $page = $pool->expect("index.php?work=$work&end=-1$place", "Fatal error: $error");
                Failure::unless(str_ends_with($page, 'shut down'), 'the shutdown function does not run');
                $pool->expect("index.php?work=$work&end=500$place", 'shut down');
                $pool->tusk?->expectRunsCompiled("index.php?work=$work&end=500$place");
            }
        }
    }

    private function interrupts(Pool $pool): void
    {
        $pool->site->addFixture('signals');
        $output = $pool->runScript('main.php', Builds::extensionWithoutIni($pool->version, 'posix'));
        Failure::unless(str_ends_with($output, ', 0 wrong, malformed: []'), $output);
        $pool->tusk?->expectCompiled('descend');
    }

    private function hugeScript(Pool $pool): void
    {
        $lines = array_map(
            fn(int $n): string => "\$v$n = \$v" . ($n - 1) . " + $n; \$all['k$n'] = \$v$n;",
            range(1, 4000),
        );
        $pool->site->write('huge.php', '<?php $v0 = 0; ' . implode("\n", $lines) . ' echo "sum ", array_sum($all);');
        $pool->runScript('huge.php');
        $pool->start();
        for ($round = 0; $round < 60; $round++) {
            $pool->expect('huge.php', 'sum 10674668000');
        }
        $pool->tusk?->expectStatus(
            fn(array $status): bool => $status['enabled'] && $status['code_bytes'] === 0,
            'code that runs once in a request is compiled, however long it is',
        );
    }

    private function endlessEval(Pool $pool): void
    {
        $pool->site->addFixture('endless');
        foreach (['opcache.enable_cli=1', 'opcache.enable_cli=0'] as $setting) {
            $output = $pool->runScript('worker.php', [$setting]);
            Failure::unless(str_ends_with($output, ' level'), $output);
        }
        $pool->tusk?->expectCompiled('work');
    }

    private function compileBudget(Pool $pool): void
    {
        // Compiling one of these takes a hundred times as long as running it, on any machine.
        $count = 300;
        $functions = array_map(
            fn(int $n): string => "function f$n(\$a) { \$a[] = \"$n\" . count(\$a); return crc32(implode(\$a)); }",
            range(1, $count),
        );
        $calls = "for (\$sum = 0, \$n = 1; \$n <= $count; \$n++) \$sum += ('f' . \$n)([\$n]); echo \"sum \$sum\";";
        $pool->site->write('index.php', '<?php ' . implode("\n", $functions) . $calls);
        $pool->start(['tusk.compile_budget=1', 'tusk.disable_passes=inlining']);
        $expected = $pool->expect('index.php', 'sum');
        for ($done = 0, $round = 0; $pool->tusk !== null && $done < $count; $round++) {
            Failure::unless($round < 10000 && $pool->fetch('index.php') === $expected, 'the work is never finished');
            $step = $pool->tusk->status()['translations']['optimized'] - $done;
            Failure::unless($step < $count, 'one request compiles everything');
            $done += $step;
        }
    }
}
