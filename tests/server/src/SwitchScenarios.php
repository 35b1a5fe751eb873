<?php

declare(strict_types=1);

namespace Tusk\Tests\Server;

/** Backing out of Tusk, or of a part of it, while the server runs. */
final class SwitchScenarios implements Scenarios
{
    public function scenarios(string $version): iterable
    {
        yield 'disable and enable reach every worker' => $this->switches(...);
        foreach (['pgo', 'live'] as $mode) {
            yield "exclude retires a function everywhere, $mode" => fn(Pool $pool) => $this->excludes($pool, $mode);
        }
        yield 'an exclusion follows the link of a deployment' => $this->followsLinks(...);
    }

    private function switches(Pool $pool): void
    {
        $pool->site->addFixture('shop');
        $pool->site->addFixture('callee', 'later');
        $pool->start(workers: 4);
        $expected = $pool->expect('index.php', '"Book"');
        if ($pool->tusk === null) {
            return;
        }
        $entries = function () use ($pool, $expected): int {
            $count = fn(): int => (int) explode("\ntusk_entries_total ", $pool->tusk->call('metrics'))[1];
            // A worker adds its count just after its page has ended.
            usleep(100_000);
            $before = $count();
            $pool->tusk->load(8, 100, fn() => 'index.php', fn(string $_, string $page): bool => $page === $expected);
            return $count() - $before;
        };
        $pool->tusk->warm('index.php', 'report');
        Failure::unless($pool->tusk->call('disable') && $entries() === 0, 'compiled code goes on');
        $pool->tusk->expectStatus(fn(array $now): bool => str_contains($now['reason'], 'Tusk\enable()'), 'no reason');
        $pool->fetch('later/index.php');
        Failure::unless($pool->tusk->call('enable') && $entries() > 0, 'compiled code does not come back');
        $pool->tusk->warm('later/index.php', 'loop');
    }

    private function excludes(Pool $pool, string $mode): void
    {
        $pool->site->write('index.php', '<?php
            function inner($n) { return $n * 2; }
            function outer($n) { for ($sum = $i = 0; $i < $n; $i++) $sum += inner($i); return $sum; }
            echo "sum ", array_sum(array_map("outer", range(1, 40)));');
        $pool->start(["tusk.mode=$mode", 'tusk.only="inner,outer"']);
        for ($round = 0; $round < 10; $round++) {
            $pool->expect('index.php', 'sum 21320');
        }
        $kind = $mode === 'pgo' ? 'optimized' : 'live';
        if ($pool->tusk !== null) {
            $inlined = $pool->tusk->status()['inlined_calls'];
            Failure::unless(($inlined > 0) === ($mode === 'pgo') && $pool->tusk->call('exclude', 'INNER()'), 'refused');
            $pool->tusk->forgetLog();
        }
        for ($round = 0; $round < 10; $round++) {
            $pool->expect('index.php', 'sum 21320');
        }
        if ($pool->tusk === null) {
            return;
        }
        $status = $pool->tusk->status();
        Failure::unless($status['exclude']['INNER()'] === 1 && $status['inlined_calls'] === $inlined, 'it is inlined');
        Failure::unless(($pool->tusk->translationsOf('outer', $kind) > 0) === ($mode === 'pgo'), 'its caller stays');
        $pool->tusk->expectRunsCompiled('index.php');
        $pool->tusk->call('exclude', 'outer');
        $pool->tusk->expectInterpreted('index.php');
        $pool->tusk->restartOpcache();
        $pool->tusk->expectInterpreted('index.php');
        Failure::unless($pool->tusk->translationsOf('inner', $kind) === 0, 'it is compiled again');
    }

    private function followsLinks(Pool $pool): void
    {
        $item = $pool->site->path('current/');
        $pool->start(["tusk.exclude=\"$item,{$pool->site->path('admin')}\""]);
        foreach (['first', 'second'] as $release) {
            $pool->site->addFixture('shop', $release);
            // As a deployment does that warms opcache before it moves the link.
            $pool->site->write("admin/$release.php", "<?php opcache_compile_file('../$release/report.php');");
            $pool->fetch("admin/$release.php");
            $pool->site->link('current', $release);
            for ($round = 0; $round < 20; $round++) {
                $pool->expect('current/index.php', '"Book"');
            }
            $pool->tusk?->expectInterpreted('current/index.php');
        }
        $pool->tusk?->expectStatus(fn(array $status): bool => $status['exclude'][$item] > 2, 'nothing is counted');
        $pool->site->addFixture('shop', 'currently');
        $pool->tusk?->warm('currently/index.php', 'report');
    }
}
