<?php
// Plain, chained and compound assignment to locals, over old values of every kind.
require __DIR__ . '/probe.inc';

probe([
    'overwrite' => function ($a, $b) { $x = $a; $x = $b; $a = $x; return [$a, $x]; },
    'chain' => function ($a, $b) { $x = $y = $a; $y = $z = $b; return [$x, $y, $z]; },
    'self' => function ($a, $b) { $a = $a; $b = [$b]; $b = $b[0]; return [$a, $b]; },
    'rotate' => function ($a, $b) { $c = 0; for ($i = 0; $i < 4; $i++) { $t = $a; $a = $b; $b = $c; $c = $t; } return [$a, $b, $c]; },
    'undefined' => function ($a, $b) { if ($a) { $x = $b; } $y = $x; unset($x); return [$y, $x]; },
    'order' => function ($a, $b) { return [$a, $a = $b, $a + ($a = 5), $a]; },
    'ternary' => fn($a, $b) => [$a ? $b : $a, $a ?: $b, $a ?? $b],
    'compound' => function ($a, $b) { $a += $b; $a *= $b; $a -= 1; $a /= 2; $a **= 2; $a .= $b; return $a; },
], [1, 2], [0, 2], [1.5, 2], [null, fresh('text')], [[fresh('ab')], [2]], [new stdClass(), null], [PHP_INT_MAX, 1], ['3', true]);
