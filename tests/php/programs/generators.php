<?php
// Generators that are sent to, thrown into, abandoned, and suspended in the middle of expressions.
require __DIR__ . '/probe.inc';

function numbers($step) { for ($i = $n = 0; $i < 4; $i++) { yield $n; $n += $step; } return $n; }
function keyed($key) { yield 1; yield $key => 2; yield 3; yield; }
function accumulate() { $sum = 0; while (true) { try { $sum += yield $sum; } catch (Exception $e) { $sum = -1; } } }
function triple(...$all) { return $all; }
function midway() { $words = ['name' => 'word']; return triple(new Tracked('pending'), "a{$words[yield 1]}b" . (yield 2), [fresh('xy'), yield 3]); }
function cleans($t) { try { foreach ([new Tracked('loop'), 2] as $v) { yield 1; } } finally { echo 'finally '; } }
function &slots(array &$list) { foreach ($list as &$v) { yield $v; } }
class Source { public function __construct(private $v) {} public function read() { yield $this->v; yield func_get_args(); } }
probe([
    'foreach' => function ($v) { $g = numbers($v); foreach ($g as $k => $n) { echo "$k=$n "; } return $g->getReturn(); },
    'keys' => function ($v) { foreach (keyed($v) as $k => $n) { $all[] = $k; } return $all; },
    'send and throw' => function ($v) { $g = accumulate(); return [$g->send(1), $g->send($v), $g->throw(new Exception()), $g->send($v)]; },
    'interleaved' => function ($v) { for ($a = numbers(1), $b = numbers($v); $a->valid(); $a->next(), $b->next()) { echo $a->current() + $b->current(), ' '; } },
    'midway' => function ($v) { $g = midway(); $g->send('name'); if (is_int($v)) { $g->send($v); $g->send($v); return $g->getReturn(); } },
    'abandoned' => function ($v) { $g = cleans(new Tracked('argument')); if ($v) { $g->current(); } $g = null; echo 'dropped '; },
    'by reference' => function ($v) { $list = [1, 2]; foreach (slots($list) as &$slot) { $slot = $v; } return $list; },
    'method' => fn($v) => iterator_to_array((new Source($v))->read(1, $v)),
    'already running' => function ($v) { $g = (function () use (&$g, $v) { yield is_int($v) ?: $g->next(); })(); return $g->current(); },
], [5], [0.5], [PHP_INT_MAX], ['x'], [null], [-3]);
