<?php

// Integer loops and recursion: Collatz chains, a gcd table, N queens, Fibonacci.
namespace Workload\Integers;

function collatzSteps(int $n): int
{
    $steps = 0;
    while ($n !== 1) {
        $n = $n % 2 === 0 ? $n >> 1 : 3 * $n + 1;
        $steps++;
    }
    return $steps;
}

function gcd($a, $b)
{
    while ($b != 0) {
        $rest = $a % $b;
        $a = $b;
        $b = $rest;
    }
    return $a;
}

function queens(int $all, int $columns, int $left, int $right): int
{
    if ($columns === $all) {
        return 1;
    }
    $count = 0;
    $free = $all & ~($columns | $left | $right);
    while ($free) {
        $bit = $free & -$free;
        $free ^= $bit;
        $count += queens($all, $columns | $bit, ($left | $bit) << 1, ($right | $bit) >> 1);
    }
    return $count;
}

function fib($n)
{
    return $n < 2 ? $n : fib($n - 1) + fib($n - 2);
}

return function (): string {
    $longest = 0;
    for ($n = 1; $n <= 12000; $n++) {
        $steps = collatzSteps($n);
        if ($steps > $longest) {
            $longest = $steps;
        }
    }
    $coprime = 0;
    for ($a = 1; $a <= 400; $a++) {
        for ($b = 1; $b <= 400; $b++) {
            if (gcd($a, $b) == 1) {
                $coprime++;
            }
        }
    }
    return implode(':', [$longest, $coprime, queens(0x7ff, 0, 0, 0), fib(28)]);
};
