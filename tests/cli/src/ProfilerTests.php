<?php

declare(strict_types=1);

namespace Tusk\Tests\Cli;

/** Tusk's shares of the time beside another profiler's. Both sample one process, in which PHP-Parser runs. */
final class ProfilerTests
{
    private const POINTS = 5;
    private const HOTTEST = 10;
    private const LOAD = '$iterate = require $argv[1];';
    /** The pauses keep the rounds, which are all alike, from falling into step with the kernel's ticks. */
    private const RUN = 'for (; getrusage()["ru_utime.tv_sec"] < 10; usleep(mt_rand(0, 4000))) $iterate();';

    /** @return iterable<string, \Closure> */
    public function tests(): iterable
    {
        yield "a library's hottest functions agree with perf's" => $this->agreesWithPerf(...);
        yield "a library's hottest functions agree with Excimer's" => function (Desk $desk): void {
            // Debian builds Excimer only for its own PHP.
            $desk->isSystems() ? $this->agreesWithExcimer($desk) : $this->agreesWithPerf($desk, ...Desk::OPCACHE);
        };
    }

    /** perf knows a function only by its own machine code, so that is compared, and nothing is inlined. */
    private function agreesWithPerf(Desk $desk, string ...$options): void
    {
        $script = $desk->write('a.php', '<?php file_put_contents("id", getmypid());' . self::LOAD . self::RUN);
        $options = [...$options, '-d', 'tusk.symbols=perf-map', '-d', 'tusk.disable_passes=inlining'];
        $explain = $desk->start([
            'perf', 'record', '-q', '-N', '-o', 'perf.data', '-e', 'cpu-clock:u', '-F', '999',
            ...$this->explain($desk, $script, $options),
        ]);
        $times = array_column($explain->json()['functions'], 'milliseconds', 'name');
        $ours = array_map(fn(array $time): int => $time['compiled'], $times);
        $report = $desk->start(['perf', 'report', '--stdio', '-q', '-i', 'perf.data', '-F', 'sample,sym'])
            ->expectEnd(0);
        unlink("/tmp/perf-{$desk->read('id')}.map");
        preg_match_all('/^ *(\d+) +\[\.\] (?:php::([^@\s]+))?/m', $report->output(), $rows);
        $theirs = [];
        foreach (array_filter($rows[2]) as $row => $name) {
            $theirs[$name] = ($theirs[$name] ?? 0) + (int) $rows[1][$row];
        }
        $whole = array_sum($explain->json()['milliseconds']);
        $this->expectAgreement($explain, $this->shares($ours, $whole), $this->shares($theirs, array_sum($rows[1])));
    }

    /**
     * Excimer charges a sample to where the engine next heeds an interrupt. In compiled code that is often the caller,
     * so here the library is interpreted.
     */
    private function agreesWithExcimer(Desk $desk): void
    {
        $script = $desk->write('a.php', '<?php ' . self::LOAD . '
            $profiler = new ExcimerProfiler();
            $profiler->setPeriod(0.001);
            $profiler->setEventType(EXCIMER_CPU);
            $profiler->start();' . self::RUN . '
            $profiler->stop();
            file_put_contents("excimer.json", json_encode($profiler->getLog()->aggregateByFunction()));');
        $options = ['-d', 'extension=' . getenv('TUSK_EXCIMER'), '-d', 'tusk.only=nothing'];
        $explain = $desk->start($this->explain($desk, $script, $options));
        $ours = array_map(array_sum(...), array_column($explain->json()['functions'], 'milliseconds', 'name'));
        $theirs = array_map(fn(array $each): int => $each['self'], json_decode($desk->read('excimer.json'), true));
        $this->expectAgreement(
            $explain,
            $this->shares($ours, array_sum($ours)),
            $this->shares($theirs, array_sum($theirs)),
        );
    }

    /**
     * @param array<string, int> $times
     * @return array<string, float> per cent, the greatest first
     */
    private function shares(array $times, int $whole): array
    {
        arsort($times);
        return array_map(fn(int $time): float => 100 * $time / $whole, array_filter($times));
    }

    /**
     * @param list<string> $options
     * @return list<string>
     */
    private function explain(Desk $desk, string $script, array $options): array
    {
        return [
            $desk->tusk, 'explain', '--json', '--top=1000', '--php', $desk->php, ...$desk->forLibraries(), ...$options,
            $script, '--', Desk::ROOT . '/bench/workloads/libraries/php_parser.php',
        ];
    }

    /**
     * @param array<string, float> $ours
     * @param array<string, float> $theirs
     */
    private function expectAgreement(Run $explain, array $ours, array $theirs): void
    {
        $explain->expect(count($ours) > self::HOTTEST && count($theirs) > self::HOTTEST, 'few samples');
        foreach (array_keys(array_slice($ours, 0, self::HOTTEST) + array_slice($theirs, 0, self::HOTTEST)) as $name) {
            [$our, $their] = [$ours[$name] ?? 0, $theirs[$name] ?? 0];
            $explain->expect(abs($our - $their) < self::POINTS, "$name has $our% here, and $their% there");
        }
    }
}
