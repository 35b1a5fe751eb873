<?php
// foreach by reference, while the array grows, shrinks, is copied or is replaced.
require __DIR__ . '/probe.inc';

class Holder { public $items; }
probe([
    'double' => function ($a) { $b = $a; foreach ($a as &$v) { $v *= 2; } return [$a, $b]; },
    'leftover' => function ($a) { foreach ($a as &$v); foreach ($a as $v); return $a; },
    'grows' => function ($a) { foreach ($a as $k => &$v) { if (count($a) < 12) { $a[] = $k; } } return json_encode($a); },
    'shrinks' => function ($a) { foreach ($a as $k => &$v) { echo $k; array_shift($a); } return $a; },
    'turns into a hash' => function ($a) { foreach ($a as $k => &$v) { echo $k; $a['extra'] = 1; } return $a; },
    'copied' => function ($a) { foreach ($a as &$v) { $copy = $a; $v = 'w'; } return [$a, $copy]; },
    'replaced' => function ($a) { $n = 0; foreach ($a as &$v) { echo $v; if ($n++ === 0) { $a = [7, 8]; } } return $a; },
    'property' => function ($a) { $h = new Holder(); $h->items = $a; foreach ($h->items as $k => &$v) { $v = $k; if ($k) { break; } } unset($v); return $h; },
    'nested' => function ($a) { foreach ($a as &$x) { foreach ($a as $k => &$y) { echo "$x$y "; unset($a[1]); } } },
], [[1, 2, 3]], [[]], [['a' => 1, 'b' => 2.5]], [[3 => 1, 1 => 2]], [range(1, 8)], [null]);
