<?php
// A write never shows through another holder of the same array or string.
require __DIR__ . '/probe.inc';

class Bag { public $items = [1, 2]; const EMPTY = [0, 0]; public function items() { return $this->items; } }
function scribble($a) { $a[0] = 'callee'; return $a; }
probe([
    'copy' => function ($share) { $a = range(1, 3); $b = $share ? $a : null; $a[0] = 9; $a[] = 4; return [$a, $b]; },
    'snapshots' => function ($share) { $a = [0]; $all = []; for ($i = 0; $i < 3; $i++) { $a[0] = $i; if ($share) { $all[] = $a; } } return [$a, $all]; },
    'literal' => function ($share) { $a = Bag::EMPTY; $a[1]++; $b = [5, 6]; $b[0] += (int) $share; return [$a, $b, Bag::EMPTY]; },
    'callee' => function ($share) { $a = range(1, 2); return [scribble($share ? $a : range(3, 4)), $a]; },
    'getter' => function ($share) { $bag = new Bag(); $bag->items[] = 3; $got = $share ? $bag->items() : 0; $bag->items[0] = 'w'; return [$got, $bag, new Bag()]; },
    'clone' => function ($share) { $bag = new Bag(); $bag->items[] = [1]; $twin = $share ? clone $bag : $bag; $bag->items[2][0]++; return $twin; },
    'inner row' => function ($share) { $m = [range(1, 2)]; $row = $share ? $m[0] : 0; $m[0][1] = 'w'; return [$m, $row]; },
    'reference inside' => function ($share) { $a = [1, 2]; $r = &$a[0]; if (!$share) { unset($r); } $b = $a; $b[0] = 'b'; return $a; },
    'string' => function ($share) { $s = fresh('abc'); $t = $share ? $s : ''; $s[0] = 'X'; $u = $share ? $s : ''; $s .= 'd'; return [$s, $t, $u]; },
], [false], [true]);
