<?php

declare(strict_types=1);

namespace Tusk\Tests\Cli;

final class BenchTests
{
    /** @return iterable<string, \Closure> */
    public function tests(): iterable
    {
        yield 'runs each engine in turn, on the same input' => function (Desk $desk): void {
            $script = $desk->fixture('engine.php');
            $command = [$desk->tusk, 'bench', '--php', $desk->php, '--runs', '2', '--json', $script, '--', '-x'];
            $bench = $desk->start($command, 'input')->finish();
            $results = $bench->json()['results'];
            $bench->expectEqual(array_column($results, 'engine'), ['interpreter', 'jit', 'tusk']);
            $round = "interpreter -x input\njit -x input\ntusk -x input\n";
            $bench->expectEqual($desk->read('engines'), $round . $round);
            $bench->expectEqual($results[2]['speedUp'], $results[0]['medianSeconds'] / $results[2]['medianSeconds']);
        };
        yield 'gives CPU time beside the clock' => function (Desk $desk): void {
            $bench = $desk->tusk('bench', '--runs', '1', '--json', $desk->write('a.php', '<?php usleep(200_000);'));
            foreach ($bench->json()['results'] as ['medianSeconds' => $clock, 'medianCpuSeconds' => $cpu]) {
                $bench->expect($cpu > 0 && $cpu < $clock - 0.15, 'sleep counts as CPU time, or nothing does');
            }
        };
        yield 'shows progress on a terminal only' => function (Desk $desk): void {
            $command = [$desk->tusk, 'bench', '--php', $desk->php, '--runs', '1', $desk->write('a.php', '')];
            $piped = $desk->start($command)->finish()->expectEnd(0, 'speed-up', 'CPU time', "\nTusk ");
            $piped->expectEqual($piped->errors(), '');
            $line = implode(' ', array_map(escapeshellarg(...), $command));
            $desk->start(['script', '-qec', $line, '/dev/null'])->finish()->expectEnd(0, '#    ', '] 3/3 Tusk');
        };
        yield 'does not time a script that fails' => function (Desk $desk): void {
            $desk->tusk('bench', $desk->write('a.php', '<?php exit(3);'))->expectRefusal('exit status 3');
        };
    }
}
