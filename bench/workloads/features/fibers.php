<?php

// Switching between Fibers that do little in each turn.
namespace Workload\Fibers;

function receive(int $reply): int
{
    return \Fiber::suspend($reply);
}

return function (): string {
    $fibers = [];
    for ($weight = 1; $weight <= 8; $weight++) {
        $fibers[] = $fiber = new \Fiber(function () use ($weight): void {
            for ($level = 0; ($sample = receive($level)) >= 0;) {
                $level = ($level * $weight + $sample) % 65521;
            }
        });
        $fiber->start();
    }
    $value = 1;
    for ($turn = 0; $turn < 100000; $turn++) {
        foreach ($fibers as $fiber) {
            $value = $fiber->resume($value + $turn);
        }
    }
    foreach ($fibers as $fiber) {
        $fiber->resume(-1);
    }
    return (string) $value;
};
