<?php

// Moves a point in many steps.
namespace Workload;

final class Point
{
    public function __construct(public int $x, public int $y)
    {
    }
}

function before(): int
{
    $point = new Point(0, 0);
    for ($step = 0; $step < 15000000; $step++) {
        $point = new Point($point->x + 1, $point->y ^ $step); // Finding: allocates and frees
    }
    return $point->x + $point->y;
}

function after(): int
{
    $point = new Point(0, 0);
    for ($step = 0; $step < 15000000; $step++) {
        $point->x += 1;
        $point->y ^= $step;
    }
    return $point->x + $point->y;
}
