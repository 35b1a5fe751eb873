<?php

declare(strict_types=1);

namespace Tusk\Tests\Threads;

use Tusk\Tests\Server\Failure;

final class HostScenarios implements Scenarios
{
    private const EAGER = ['tusk.threshold=1', 'tusk.optimize_threshold=1'];
    private const MODES = [
        'the defaults' => [],
        'thresholds of 1' => [...self::EAGER, 'tusk.verify=1'],
        'live mode' => ['tusk.mode=live', 'tusk.threshold=1'],
        'stressed exits' => [...Stage::QUICK, 'tusk.stress_exits=7'],
        'stressed slow paths and profiles' => [...Stage::QUICK, 'tusk.stress_slow_paths=7', 'tusk.stress_profile=7'],
        'no opcache' => [...Stage::QUICK, 'opcache.enable=0'],
    ];
    private const MOST_GROWTH_KILOBYTES = 32 << 10;

    public function scenarios(): iterable
    {
        foreach (self::MODES as $mode => $settings) {
            yield "host/cold start with $mode" => fn(Stage $stage) => Steps::coldStart($stage, new Host(), $settings);
        }
        yield 'host/eval and uncached files' => $this->privateCode(...);
        yield 'host/resets and deployments' => fn(Stage $stage) => Steps::changes($stage, new Host());
        yield 'host/a small cache is reclaimed' => $this->reclaims(...);
        yield 'host/disable, enable and exclude' => $this->switches(...);
        yield 'host/limits hit one thread' => fn(Stage $stage) => Steps::runaways($stage, new Host());
        yield 'host/fibers and recursion on small stacks'
            => fn(Stage $stage) => Steps::smallStacks($stage, new Host(stackKilobytes: self::stack($stage, 256)));
        yield 'host/short-lived threads' => $this->shortLives(...);
        yield 'host/PHP starts again in the same process' => fn(Stage $stage) => Steps::reloads($stage, new Host());
        yield "host/the host's own faults reach its handler" => $this->foreignFaults(...);
        yield 'host/MemoryDenyWriteExecute'
            => fn(Stage $stage) => Steps::coldStart($stage, new Host(isConfined: true), Stage::QUICK);

        $lasting = fn(): Host => new Host(workerRequests: PHP_INT_MAX);
        $passing = fn(): Host => new Host(workerRequests: 20, scriptsPerThread: 2);
        yield 'worker/cold start with the defaults'
            => fn(Stage $stage) => Steps::coldStart($stage, $lasting(), [], 2000);
        yield 'worker/scripts and threads end and begin'
            => fn(Stage $stage) => Steps::coldStart($stage, $passing(), self::EAGER);
        yield 'worker/limits hit one thread' => fn(Stage $stage) => Steps::runaways($stage, $lasting());
        yield 'worker/PHP starts again in the same process' => fn(Stage $stage) => Steps::reloads($stage, $lasting());
        yield 'worker/disable, enable and exclude' => function (Stage $stage) use ($lasting): void {
            $stage->start($lasting());
            $this->switchUnderLoad($stage);
        };
    }

    private function privateCode(Stage $stage): void
    {
        $stage->start(new Host());
        $stage->load(400, pages: ['private', 'private', 'names']);
        $stage->expectCompiled();
        array_map($stage->expectTranslationOf(...), ["eval()'d code", 'uncached.php']);
    }

    private function reclaims(Stage $stage): void
    {
        $stage->start(new Host(), [...Stage::QUICK, 'tusk.cache_size=1M', 'tusk.compile_budget=0']);
        $stage->load(3000, [150 => $stage->application->deploy(...)]);
        $stage->expectStatus(fn(array $now): bool => $now['reclaims'] > 0 && $now['restarts'] === 0, 'no fresh start');
        $stage->expectCompiled();
    }

    private function switches(Stage $stage): void
    {
        $stage->start(new Host());
        $this->switchUnderLoad($stage);
        $stage->call('disable');
        $stage->expectInterpreted();
        $stage->call('enable');
        $stage->expectCompiled();
        $stage->call('exclude', $stage->site->path(''));
        $stage->expectInterpreted();
    }

    private function switchUnderLoad(Stage $stage): void
    {
        $calls = [
            ['exclude', 'Item::price'], ['disable'], ['enable'], ['exclude', 'discount'], ['disable'], ['enable'],
        ];
        $stage->load(130 * (count($calls) + 1), [130 => function () use ($stage, &$calls): void {
            $stage->call(...array_shift($calls));
        }]);
        $stage->expectCompiled();
    }

    /** The sanitizer keeps its own state for a thread in that one's stack. */
    private static function stack(Stage $stage, int $kilobytes): int
    {
        return $kilobytes + ($stage->setup->sanitizer !== null ? 1024 : 0);
    }

    /** In kilobytes. Threads go on ending and beginning for a moment after the last response. */
    private static function settledSize(Stage $stage): int
    {
        for ([$size, $repeats] = [0, 0]; $repeats < 10; usleep(50_000)) {
            $status = file_get_contents("/proc/{$stage->server->processes()[0]}/status");
            preg_match('/^VmSize:\s*(\d+)/m', $status, $match);
            [$size, $repeats] = [(int) $match[1], (int) $match[1] === $size ? $repeats + 1 : 0];
        }
        return $size;
    }

    private function shortLives(Stage $stage): void
    {
        $stage->start(new Host(threads: 4, scriptsPerThread: 1, stackKilobytes: self::stack($stage, 512)));
        $stage->load(100);
        $before = self::settledSize($stage);
        $stage->load(400);
        $growth = self::settledSize($stage) - $before;
        // The sanitizer keeps a history for each thread.
        Failure::unless($stage->setup->sanitizer || $growth < self::MOST_GROWTH_KILOBYTES, "it grows by $growth KB");
        $stage->expectCompiled();
    }

    private function foreignFaults(Stage $stage): void
    {
        $stage->start($host = new Host());
        $stage->load(600, [140 => $host->faultOutsidePhp(...), 300 => $host->reload(...)]);
        $stage->expectCompiled();
    }
}
