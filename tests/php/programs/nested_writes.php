<?php
// Writes through several levels, which create, separate or reject what lies on the way.
require __DIR__ . '/probe.inc';

class Grid { public $cells; public array $typed = []; public static $shared; }
class Logged extends ArrayObject { public function offsetGet($key): mixed { echo "get($key) "; return parent::offsetGet($key); } }
probe([
    'assign' => function ($a) { $a[0][1] = 'x'; $a['k']['l'][] = 1; return json_encode($a); },
    'update' => function ($a) { $a[0][0] += 5; $a[0][1] .= 's'; $a[1][0] ??= 'set'; return json_encode($a); },
    'append' => function ($a) { $a[][] = 1; $a[0][] = $a[0]; return json_encode($a); },
    'unset' => function ($a) { unset($a[0][0], $a[5][6]); return json_encode($a); },
    'property' => function ($a) { $g = new Grid(); $g->cells = $a; $g->cells[0][0] = 1; $g->typed['a'][] = $g->cells[0]; return json_encode([$g, $a]); },
    'static' => function ($a) { Grid::$shared = $a; Grid::$shared[0][0] = 7; return json_encode([Grid::$shared, $a]); },
    'into itself' => function ($a) { $a[0][0] = is_object($a) ? 0 : $a; return json_encode($a); },
    'side effects' => function ($a) { $i = 0; $a[$i++][$i++] = $i++; return json_encode($a); },
], [[[1, 2], [3]]], [[]], [null], [false], [[null]], [[false]], [[5]], [['ab']], [['']], [[['k' => 1]]], [[new stdClass()]], [new Logged([[1, 2]])], ['text'], [3.5]);
