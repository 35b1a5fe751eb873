<?php
// Loops whose counters, bounds and invariants tempt range analysis and code motion.
require __DIR__ . '/probe.inc';

class Limit { public $value = 4; }
probe([
    'up to the end' => function ($from) { for ($i = $from, $n = 0; $n < 5; $i++, $n++); return $i; },
    'inclusive bound' => function ($to) { for ($i = $to - 2, $n = 0; $i <= $to && $n < 6; $i++) { $n++; } return [$i, $n]; },
    'down' => function ($from) { for ($i = $from, $n = 0; $n < 5; $i -= 2) { $n++; } return $i; },
    'sum turns float' => function ($step) { for ($i = $sum = 0; $i < 5; $i++) { $sum += $step; } return $sum; },
], [3], [PHP_INT_MAX], [PHP_INT_MAX - 2], [PHP_INT_MIN + 3], [0.5]);
probe([
    'invariant may throw' => function ($n, $d) { for ($i = $s = 0; $i < $n; $i++) { echo $i; $s += 12 % $d; } return $s; },
    'past the end' => function ($n, $d) { $a = [1, 2, $d]; for ($i = $s = 0; $i < $n; $i++) { $s += $a[$i]; } return $s; },
    'shrinking' => function ($n, $d) { $a = range(0, 5); for ($i = $s = 0; $i < count($a); $i++) { $s += $a[$i]; if ($n > 3) { array_pop($a); } } return $s; },
    'aliased bound' => function ($n, $d) { $a = new Limit(); $b = $n > 3 ? $a : new Limit(); for ($i = 0; $i < $a->value; $i++) { $b->value--; } return $i; },
    'state at an exit' => function ($n, $d) {
        [$a, $b, $c, $e, $f, $g, $h, $j, $k, $l, $m, $o, $p, $q] = range(1, 14);
        for ($i = 0; $i < $n; $i++) { $a += $b; $b += $c; $c += $e; $e += $f; $f += $g; $g += $h; $h *= $d; $j += $k; $k += $l; $l += $m; $m += $o; $o += $p; $p += $q; $q += $a; }
        return [$a, $b, $c, $e, $f, $g, $h, $j, $k, $l, $m, $o, $p, $q];
    },
], [3, 5], [0, 0], [2, 0], [5, 5], [0, []], [6, 1 << 20], [3, 'x'], [3, 2.5]);
