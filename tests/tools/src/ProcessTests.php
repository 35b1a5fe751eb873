<?php

declare(strict_types=1);

namespace Tusk\Tests\Tools;

use Tusk\Process\Limits;
use Tusk\Process\Process;

final class ProcessTests
{
    /** @return iterable<string, array{mixed, mixed}> */
    public static function results(): iterable
    {
        $script = 'echo "$$ $WORD $PWD"; echo no >&2; exit 3';
        $shell = new Process(['sh', '-c', $script], new Limits(), Process::CAPTURED, ['WORD' => 'a b'], '/');
        yield 'status and output' => [[$shell->wait(), $shell->output(), $shell->errors()], [
            3, "$shell->id a b /\n", "no\n",
        ]];
        yield 'a signal' => [(new Process(['sh', '-c', 'kill -SEGV $$']))->ending(), 'died of signal ' . SIGSEGV];
        yield 'the time limit' => [(new Process(['sleep', '60'], new Limits(0.05)))->ending(), 'ran out of time'];

        $silent = new Process(['sleep', '60'], new Limits(0.05), [1 => ['pipe', 'w']]);
        yield 'the time limit ends a read' => [[$silent->readLine(1), $silent->hasTimedOut()], [null, true]];

        $greedy = [PHP_BINARY, '-n', '-d', 'memory_limit=-1', '-r', 'str_repeat("x", 100 << 20);'];
        $fitsIn = static fn (int $megabytes): bool
            => (new Process($greedy, new Limits(memoryMegabytes: $megabytes), Process::CAPTURED))->wait() === 0;
        yield 'the memory cap' => [[$fitsIn(50), $fitsIn(200)], [false, true]];

        // The pipe ends only when the grandchild has let go of it too.
        $family = new Process(['sh', '-c', 'sleep 60 & echo up; wait'], streams: [1 => ['pipe', 'w']]);
        $family->readLine(1);
        $family->kill();
        [$readable, $none] = [[$family->pipes[1]], null];
        yield 'children end with it' => [stream_select($readable, $none, $none, 10), 1];
    }
}
