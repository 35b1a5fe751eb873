<?php
// Destructuring by position, key and reference.
require __DIR__ . '/probe.inc';

function two() { return [new Tracked('a'), new Tracked('b')]; }
probe([
    'plain' => function ($v) { [$a, $b] = $v; return [$a, $b]; }, 'skip' => function ($v) { [, [$x, $y]] = $v; return [$x, $y]; },
    'keyed' => function ($v) { [1 => $a, 'k' => $b] = $v; return [$a, $b]; }, 'onto itself' => function ($v) { [$v, $b] = $v; return [$v, $b]; },
    'swap' => function ($v) { [$v[0], $v[1]] = [$v[1], $v[0]]; return $v; },
    'reference' => function ($v) { [$a, [&$b]] = $v; $b = 'changed'; return $v; },
    'foreach' => function ($v) { foreach ([$v, $v] as [$a, $b]) { $all[] = $a; } return $all; },
    'value' => fn($v) => [$a] = $v,
    'temporary' => function ($v) { [$a] = two(); echo 'split '; [$a, $b] = [$v, $a]; echo 'swapped '; },
], [[1, [2, 3], 'k' => 4]], [[1]], [[]], [[1 => [fresh('xy')], 0 => 1.5]], [null], ['ab'], [5], [new ArrayObject([1, [2, 3]])], [new stdClass()]);
