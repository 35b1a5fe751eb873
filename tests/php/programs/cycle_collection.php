<?php
// The collector runs at the same moments, and finds the same roots, as in the interpreter.
require __DIR__ . '/probe.inc';

class Ring { public static $dead = 0; public $self; public $items = []; public function __destruct() { self::$dead++; } }
function ring() { $ring = new Ring(); $ring->self = $ring; return $ring; }
function litter(int $count) { for ($i = $seen = 0; $i < $count; $i++) { ring(); if (Ring::$dead !== $seen) { $seen = Ring::$dead; echo "$seen dead at $i\n"; } } }
litter(35000);
echo gc_collect_cycles(), ' ', Ring::$dead, "\n";
probe([
    'object' => function ($cut) { $r = ring(); if ($cut) { $r->self = null; } $r = null; return gc_collect_cycles(); },
    'array' => function ($cut) { $r = new Ring(); $r->items[] = $cut ? 1 : [$r]; unset($r); return gc_collect_cycles(); },
    'reference' => function ($cut) { $a = [new Tracked()]; if (!$cut) { $a[] = &$a; } unset($a); echo 'unset '; return gc_collect_cycles(); },
    'closure' => function ($cut) { $t = new Tracked(); $t->next = $cut ? null : fn() => $t; $t = 0; echo 'dropped '; return gc_collect_cycles(); },
    'live temporary' => fn($cut) => count([ring(), gc_collect_cycles(), $cut]) . gc_collect_cycles(),
    'live loop' => function ($cut) { foreach ([ring(), ring()] as $r) { echo gc_collect_cycles(); } unset($r); return gc_collect_cycles(); },
    'generator' => function ($cut) { $t = new Tracked(); $t->next = (function () use ($t) { yield [$t, yield 1]; })(); $t->next->current(); $t = null; return gc_collect_cycles(); },
], [false], [true]);
