<?php

// Counts the ways through a grid.
namespace Workload;

function ways(int $right, int $down): int
{
    return $right === 0 || $down === 0 ? 1 : ways($right - 1, $down) + ways($right, $down - 1); // Finding: calls itself
}

/** @param array<int, array<int, int>> $known */
function knownWays(int $right, int $down, array &$known): int
{
    return $known[$right][$down] ??= $right === 0 || $down === 0
        ? 1
        : knownWays($right - 1, $down, $known) + knownWays($right, $down - 1, $known);
}

function before(): int
{
    return ways(15, 14);
}

function after(): int
{
    $known = [];
    return knownWays(15, 14, $known);
}
