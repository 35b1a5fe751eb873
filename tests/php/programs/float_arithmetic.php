<?php
// Float arithmetic: signed zeros, infinities, NAN, rounding, and more values than registers.
require __DIR__ . '/probe.inc';

$operators = [
    '+' => fn($a, $b) => $a + $b, '-' => fn($a, $b) => $a - $b, '*' => fn($a, $b) => $a * $b,
    '/' => fn($a, $b) => $a / $b, '**' => fn($a, $b) => $a ** $b, 'unfused' => fn($a, $b) => $a * $b - 0.01,
];
probe($operators, [1.5, 2.5], ...pairs(FLOATS));
probe(['int + float' => fn($a, $b) => $a + $b, 'int / float' => fn($a, $b) => $a / $b], [1, 2.5], ...pairs(INTS, [0.0, -0.0, 0.5]));
probe([
    'identities' => fn($a) => [$a + 0, $a + 0.0, $a - 0.0, $a * 1, $a * 0, $a - $a, -$a, 0 - $a, $a / 2, $a / 3],
    'pressure' => function ($x) {
        $a = $x + 1; $b = $x + 2; $c = $x + 3; $d = $x + 4; $e = $x + 5; $f = $x + 6; $g = $x + 7; $h = $x + 8; $j = $x + 9;
        $k = $a * $a; $l = $b * $b; $m = $c * $c; $n = $d * $d; $o = $e * $e; $p = $f * $f; $q = $g * $g; $r = $h * $h; $s = $j * $j;
        for ($i = 0; $i < 3; $i++) { $a += $k / 2; $k -= $b + $l; $c += $m - $d * $n; $e += sin($o) + $f - $p; $g += $q - $h; $r += $j - $s; }
        return [$a, $b, $c, $d, $e, $f, $g, $h, $j, $k, $l, $m, $n, $o, $p, $q, $r, $s];
    },
], [0.5], ...singly([...FLOATS, 3]));
