<?php

declare(strict_types=1);

namespace Tusk\Tests\Server;

/** One name means different things in different requests. */
final class NameScenarios implements Scenarios
{
    public function scenarios(string $version): iterable
    {
        yield 'a constant differs by request' => $this->constantDiffers(...);
        yield 'a name means another class or function in each request' => fn(Pool $pool) => $this->twins($pool, '');
        yield 'a shared class has another parent in each request' => fn(Pool $pool) => $this->twins($pool, '&child');
        yield 'nothing outlives a request' => $this->nothingOutlives(...);
        yield 'the interpreter finishes the first call of a request that a generator began' => $this->suspended(...);
    }

    private function constantDiffers(Pool $pool): void
    {
        $pool->site->addFixture('constant');
        $pool->start();
        $pool->tusk?->warm('index.php?mode=int', 'scale');
        for ($round = 0; $round < 30; $round++) {
            $pool->expect('index.php?mode=int', "int(3675)\nint(-3675)");
            $pool->expect('index.php?mode=float', 'float(3062.5)');
            $pool->expect('index.php?mode=string', 'int(8575)');
            $pool->expect('index.php?mode=array', 'TypeError');
            $pool->expect('index.php?mode=none', 'Error: Undefined constant "MODE"');
        }
    }

    private function twins(Pool $pool, string $query): void
    {
        $pool->site->addFixture('twins');
        $pool->start();
        $pool->tusk?->warm("index.php?store=a$query", 'work');
        for ($round = 0; $round < 60; $round++) {
            $pages = array_map(fn(string $store) => $pool->expect("index.php?store=$store$query", 'sum'), ['b', 'a']);
            Failure::unless($pages[0] !== $pages[1], 'the two stores give one page');
        }
    }

    private function nothingOutlives(Pool $pool): void
    {
        $pool->site->addFixture('fresh');
        $pool->start();
        $pool->tusk?->warm('index.php?late=30', 'run');
        for ($round = 0; $round < 10; $round++) {
            $pool->expect('index.php?late=30', 'loads Late at tick 31');
            $pool->expect('index.php?late=0', 'loads Late at tick 1');
            Failure::unless(!str_contains($pool->get('index.php?late=99'), 'loads'), 'an unused class is loaded');
        }
    }

    private function suspended(Pool $pool): void
    {
        $pool->site->addFixture('suspended');
        $pool->start();
        foreach (['yields' => '1 sent', 'delegates' => '1 delegated'] as $kind => $result) {
            $pool->tusk?->warm("index.php?kind=$kind", $kind);
            $pool->expect("index.php?kind=$kind&resume", $result);
        }
    }
}
