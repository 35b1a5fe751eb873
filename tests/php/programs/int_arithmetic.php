<?php
// Integer arithmetic at the edges where it overflows, traps or leaves the immediates of x86-64.
require __DIR__ . '/probe.inc';

probe([
    '+' => fn($a, $b) => $a + $b, '-' => fn($a, $b) => $a - $b, '*' => fn($a, $b) => $a * $b,
    '/' => fn($a, $b) => $a / $b, '%' => fn($a, $b) => $a % $b, '**' => fn($a, $b) => $a ** $b,
    '+=' => function ($a, $b) { $a += $b; $b -= $a; return [$a, $b]; },
], [12, 3], ...pairs(INTS));
probe([
    'negate' => fn($a) => -$a, 'double' => fn($a) => $a * 2, 'times 0' => fn($a) => $a * 0, 'times 8' => fn($a) => $a * 8,
    'wide' => fn($a) => [$a + 2147483647, $a + 2147483648, $a - -2147483648, $a * 4294967296],
    'cancel' => fn($a) => [$a + 1 - 1, $a - $a, 0 - $a, $a + $a], 'halve' => fn($a) => $a / 2, 'by -1' => fn($a) => $a / -1,
    'modulo' => fn($a) => [$a % 1, $a % -1, $a % 2, $a % 8, $a % 7, $a % -7, $a % 1000003, $a % 4294967296, $a % PHP_INT_MIN],
], [10], ...singly([...INTS, -9, -8, -7]));
