<?php
// foreach by value over packed arrays, hash tables, holes and things that are no arrays.
require __DIR__ . '/probe.inc';

$holes = [1, 2, 3, 4];
unset($holes[0], $holes[2]);
$gaps = ['a' => 1, 'b' => 2, 7 => 3];
unset($gaps['b']);
$referenced = 5;
probe([
    'sum' => function ($a) { $s = 0; foreach ($a as $v) { $s += $v; } return [$s, $v]; },
    'keys' => function ($a) { $out = []; foreach ($a as $k => $v) { $out[] = [$k, $v]; } return json_encode($out); },
    'changes its source' => function ($a) { foreach ($a as $k => $v) { unset($a[$k]); $a["n$k"] = $v; } return $a; },
    'onto its source' => function ($a) { foreach ($a as $a) { echo gettype($a), ' '; } return $a; },
    'nested' => function ($a) { $n = ''; foreach ($a as $i => $_) { foreach ($a as $j => $_) { $n .= "$i$j "; } } return $n; },
    'into a reference' => function ($a) { $v = &$seen; $k = &$key; foreach ($a as $k => $v); return [$key, $seen]; },
    'into elements' => function ($a) { foreach ($a as $out['k'] => $out['v']); return $out; },
    'returns early' => function ($a) { foreach ([new Tracked('1'), $a, new Tracked('2')] as $v) { if (is_array($v)) { return 'early'; } } echo 'done '; },
], [[1, 2, 3]], [[]], [$holes], [$gaps], [[1, 2.5, '3', null]], [[&$referenced, 1]], [[fresh('key') => [1]]], [[PHP_INT_MAX, 1]], [null], ['text']);
