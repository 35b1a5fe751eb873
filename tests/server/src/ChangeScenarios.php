<?php

declare(strict_types=1);

namespace Tusk\Tests\Server;

/** Code changes while the server runs. */
final class ChangeScenarios implements Scenarios
{
    private const SMALL_OPCACHE = ['opcache.memory_consumption=8', 'opcache.interned_strings_buffer=0'];

    public function scenarios(string $version): iterable
    {
        yield "a callee's file changes" => $this->calleeChanges(...);
        yield 'a parent class changes under load' => fn(Pool $pool) => $this->classChanges($pool, 'Item');
        yield 'a trait changes under load' => fn(Pool $pool) => $this->classChanges($pool, 'Tagged');
        yield 'pages stay right through invalidations and resets under load' => $this->invalidateAndReset(...);
        yield 'a reset is noticed in spite of opcache.restrict_api' => $this->restrictedReset(...);
        yield 'a deployment and a reload bring the new code' => $this->deploy(...);
        yield 'opcache fills and restarts itself' => $this->opcacheFills(...);
        yield 'code space runs out, and a restart reclaims it' => $this->spaceRunsOut(...);
        yield 'endless new code leaves memory level' => $this->endlessNewCode(...);
        yield 'a callee changes beside opcache.file_cache' => $this->fileCache(...);
    }

    private function calleeChanges(Pool $pool): void
    {
        $pool->site->addFixture('callee');
        $pool->start();
        $pool->tusk?->warm('index.php', 'loop');
        $this->changeCallee($pool);
        $pool->tusk?->expectRunsCompiled('index.php');
    }

    private function changeCallee(Pool $pool): void
    {
        $changes = [
            ['step', 'step', 10000],
            ['+ 1', '* 3', 19800],
            ['($n) { return $n *', '(&$n) { return $n *=', 29700],
        ];
        foreach ($changes as [$old, $new, $sum]) {
            $pool->site->edit('step.php', $old, $new);
            for ($round = 0; $round < 30; $round++) {
                $pool->expect('index.php', "sum $sum");
            }
        }
    }

    private function classChanges(Pool $pool, string $class): void
    {
        $pool->site->addFixture('shop');
        $pool->site->copy("$class.php", "$class.plain.php");
        $pool->start(workers: 4);
        $install = fn(int $turn) => $pool->site->copy($class . ($turn % 2 ? '.plain.php' : '.grown.php'), "$class.php");
        $pages = [];
        foreach ([0, 1] as $turn) {
            $install($turn);
            $pages[] = $pool->expect('index.php', '"Book"');
        }
        Failure::unless($pages[0] !== $pages[1], 'the two versions give one page');
        $pool->tusk?->warm('index.php', 'report', anew: false);
        $pool->tusk?->load(20, 2000, function (int $number) use ($install): string {
            $number % 100 === 0 && $install(intdiv($number, 100));
            return 'index.php';
        }, fn(string $address, string $page): bool => in_array($page, $pages, true));
    }

    private function invalidateAndReset(Pool $pool): void
    {
        $pool->site->addFixture('shop');
        $pool->site->addFixture('control');
        $pool->start(['opcache.validate_timestamps=0'], workers: 4);
        $old = $pool->get('index.php');
        $pool->tusk?->warm('index.php', 'report');
        $running = $pool->hold("index.php?wait={$pool->site->directory}");

        $pool->site->copy('Item.grown.php', 'Item.php');
        $pool->expect('index.php', $old);
        $pool->expect('control.php?invalidate=Item.php', 'done');
        $new = $pool->get('index.php');
        Failure::unless($new !== $old, 'opcache_invalidate() changes nothing');
        $isRight = fn(string $address, string $page): bool => $page === ($address === 'index.php' ? $new : 'done');
        $sometimes = fn(string $action): \Closure
            => fn(int $number): string => $number % 150 === 100 ? "control.php?$action" : 'index.php';
        $pool->tusk?->load(8, 600, $sometimes('invalidate=Book.php'), $isRight);

        // The request that is still running holds the restart up.
        $pool->expect('control.php?reset', 'done');
        $pool->tusk?->load(8, 100, fn(): string => 'index.php', $isRight);
        $pool->release($running);
        $pool->tusk?->load(8, 900, $sometimes('reset'), $isRight);
        $pool->tusk?->restartOpcache();
        $pool->tusk?->warm('index.php', 'report');
    }

    private function restrictedReset(Pool $pool): void
    {
        $pool->site->addFixture('callee');
        $pool->site->addFixture('control', 'admin');
        $pool->start(["opcache.restrict_api={$pool->site->path('admin')}"]);
        $pool->tusk?->warm('index.php', 'loop');
        $pool->expect('admin/control.php?reset', 'done');
        $this->changeCallee($pool);
        $pool->tusk?->expectStatus(fn(array $status): bool => $status['restarts'] === 1, 'the restart goes unnoticed');
    }

    private function deploy(Pool $pool): void
    {
        $pool->site->addFixture('shop', 'one');
        $pool->site->addFixture('shop', 'two');
        $pool->site->copy('two/Item.grown.php', 'two/Item.php');
        $pool->site->link('current', 'one');
        $pool->start(workers: 4);
        $pages = [$pool->get('one/index.php'), $pool->get('two/index.php')];
        $pool->tusk?->warm('current/index.php', 'report', anew: false);
        $deploy = function () use ($pool): void {
            $pool->site->link('current', 'two');
            $pool->reload();
        };
        if ($pool->server->reloadsGracefully()) {
            $pool->tusk?->load(8, 600, function (int $number) use ($deploy): string {
                $number === 300 && $deploy();
                return 'current/index.php';
            }, fn(string $address, string $page): bool => in_array($page, $pages, true));
        }
        $deploy();
        $pool->expect('current/index.php', $pages[1]);
        $pool->tusk?->warm('current/index.php', 'report');
    }

    private function opcacheFills(Pool $pool): void
    {
        $pool->site->addFixture('shop');
        $pool->start(self::SMALL_OPCACHE, workers: 4);
        $expected = $pool->expect('index.php', '"Book"');
        $ballast = $pool->site->read('Disc.php') . "return '" . str_repeat('ballast', 50000) . "';";
        for ($round = 0; ($pool->tusk?->status()['restarts'] ?? PHP_INT_MAX) < 3; $round++) {
            Failure::unless($round < 100, 'opcache does not restart');
            $pool->tusk->load(8, 200, function (int $number) use ($pool, $ballast): string {
                $number % 20 === 0 && $pool->site->write('Disc.php', $ballast);
                return 'index.php';
            }, fn(string $address, string $page): bool => $page === $expected);
        }
        $pool->tusk?->warm('index.php', 'report', anew: false);
    }

    private function spaceRunsOut(Pool $pool): void
    {
        $pool->site->addFixture('callee');
        $functions = array_map(
            fn(int $n): string => "function f$n(\$a) { for (\$i = 0; \$i < 40; \$i++)"
                . " \$a[\$i % 5] = \"\$i-$n\" . count(\$a);"
                . " return crc32(implode(\$a)); } \$sum += f$n([]);",
            range(1, 900),
        );
        $pool->site->write('filler.php', '<?php $sum = 0; ' . implode("\n", $functions) . ' echo "sum $sum";');
        $pool->start(['tusk.cache_size=1M', 'tusk.compile_budget=0', 'tusk.verify=0']);
        $pool->tusk?->warm('index.php', 'loop');
        $pool->expect('filler.php', 'sum');
        $pool->expect('filler.php', 'sum');
        $pool->tusk?->expectStatus(fn(array $status): bool => $status['cache_full'], 'the cache is not full');
        $pool->tusk?->expectRunsCompiled('index.php');
        $this->changeCallee($pool);

        $pool->tusk?->restartOpcache();
        $pool->tusk?->expectStatus(fn(array $status): bool => !$status['cache_full'], 'the cache stays full');
        $pool->tusk?->warm('index.php', 'loop');
    }

    private function endlessNewCode(Pool $pool): void
    {
        $pool->site->addFixture('endless');
        $pool->start(self::SMALL_OPCACHE);
        $expected = $pool->expect('index.php?number=1', '2 2470');
        if ($pool->tusk === null) {
            return;
        }
        $samples = [];
        $pool->tusk->load(2, 10000, function (int $number) use ($pool, &$samples): string {
            $number % 100 === 0 && $samples[] = MemorySample::take($pool);
            return "index.php?number=$number";
        }, fn(string $address, string $page): bool => $page === $expected);
        MemorySample::expectLevel($samples);
        $restarts = $pool->tusk->status()['restarts'];
        $translations = $pool->tusk->translationsOf('stable');
        // Its loop and its entry are compiled after each restart, and retranslated once.
        $isStable = $restarts > 0 && $translations <= 4 * ($restarts + 1);
        Failure::unless($isStable, "$translations after $restarts restarts");
        $pool->tusk->warm('index.php?number=1', 'stable', anew: false);
    }

    private function fileCache(Pool $pool): void
    {
        $pool->site->addFixture('callee');
        $pool->site->write('cache/empty', '');
        $settings = ["opcache.file_cache={$pool->site->path('cache')}"];
        $pool->start($settings);
        $this->changeCallee($pool);
        $pool->tusk?->expectRunsCompiled('index.php');
        $files = glob($pool->site->path('cache/*') . $pool->site->path('*.php.bin'));
        Failure::unless(count($files) === 3, 'the file cache is not written');
        foreach (['tusk.enable=1', 'tusk.enable=0'] as $setting) {
            $pool->start([...$settings, $setting]);
            $pool->expect('index.php', 'sum 29700');
        }
    }
}
