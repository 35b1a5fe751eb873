<?php

declare(strict_types=1);

namespace Tusk\Tests\Server;

final class PreloadScenarios implements Scenarios
{
    public function scenarios(string $version): iterable
    {
        yield 'statics are fresh' => fn(Pool $pool) => $this->staticsAreFresh($pool, 'index.php');
        yield 'the main script is preloaded too' => fn(Pool $pool) => $this->staticsAreFresh($pool, 'front.php');
        yield 'a restart while preloaded code runs' => $this->restartUnderRunningCode(...);
    }

    private function start(Pool $pool, int $workers): void
    {
        $pool->site->addFixture('preload');
        $pool->site->addFixture('control');
        $pool->start(["opcache.preload={$pool->site->path('preload.php')}"], $workers);
    }

    private function staticsAreFresh(Pool $pool, string $script): void
    {
        $this->start($pool, 1);
        $pool->tusk?->warm($script, 'tally');
        $pool->expect($script, 'sum');
        // After each restart, a class of another layout lies at the address of the former one.
        $layouts = [
            '$first = 1, $second = 2', '$second = 3, $first = 4', '$first = 5, $second = 6', '$first = 1, $second = 2',
        ];
        foreach (array_slice($layouts, 1) as $index => $layout) {
            for ($round = 0; $round < 60; $round++) {
                $pool->expect("$script?file=custom.php", 'sum');
            }
            $pool->tusk?->expectRunsCompiled("$script?file=custom.php");
            $pool->site->edit('custom.php', $layouts[$index], $layout);
            $pool->expect('control.php?reset', 'done');
        }
        $pool->tusk?->warm($script, 'tally');
    }

    private function restartUnderRunningCode(Pool $pool): void
    {
        $this->start($pool, 3);
        $pool->site->write(
            'blocker.php',
            '<?php echo "waiting"; flush(); while (!is_file(__DIR__ . "/on")) usleep(1000);',
        );
        $pool->tusk?->warm('index.php?linger', 'linger');

        // A request that begins while the restart is pending does not hold it up.
        $blocker = $pool->hold('blocker.php');
        $pool->expect('control.php?reset', 'done');
        $outsider = $pool->hold('index.php?linger&wait');
        $pool->site->write('on', '');
        $pool->receive($blocker);
        Failure::unlessEventually(fn(): bool => ($pool->tusk?->status()['restarts'] ?? 1) === 1, 'no restart');
        for ($round = 0; $round < 30; $round++) {
            $pool->expect('index.php?file=custom.php', 'sum');
        }
        // It is interpreted, so the others need not wait for it either.
        $pool->tusk?->warm('index.php?linger', 'linger');
        $pool->release($outsider);
    }
}
