<?php
// Locals, elements and properties that become references, and stop being so.
require __DIR__ . '/probe.inc';

class Cell { public $value = 1; }
function keep(&$value) { static $kept; if (func_num_args() > 1) { $kept[0] = 2.5; } else { $kept = [&$value]; } }
probe([
    'locals' => function ($bind) { $a = 1; $b = 2; if ($bind) { $b = &$a; } for ($i = 0; $i < 3; $i++) { $a++; $b *= 2; } return [$a, $b]; },
    'type changes' => function ($bind) { $a = 1; $b = 0; if ($bind) { $b = &$a; } $before = $a + 1; $b = fresh('text'); return [$before, $a]; },
    'element' => function ($bind) { $list = [1, 2]; $x = 0; if ($bind) { $list[1] = &$x; } $list[1] = 5; $x++; return [$list[1], $x, $list]; },
    'two elements' => function ($bind) { $list = [1, 2]; if ($bind) { $list[0] = &$list[1]; } $list[0] += 10; $list[1] += 100; return $list[0]; },
    'property' => function ($bind) { $c = new Cell(); $x = 7; if ($bind) { $x = &$c->value; } $c->value = 3; $x = [$x]; return $c->value; },
    'unset breaks it' => function ($bind) { $a = 1; $b = &$a; if (!$bind) { unset($b); } $b = 9; return $a; },
    'rebinding frees' => function ($bind) { $a = new Tracked('a'); $other = 0; $keep = $bind ? $a : 0; $a = &$other; echo 'rebound '; },
    'cursor' => function ($bind) { $tree = []; $at = &$tree; foreach (['a', 'b', $bind] as $key) { $at = &$at[$key]; } $at = 'leaf'; return json_encode($tree); },
    'changed by a callee' => function ($bind) { $n = 1; if ($bind) { keep($n); } $n++; keep($ignored, true); return $n; },
    'read is a copy' => function ($bind) { $a = [1]; if ($bind) { $r = &$a; } $b = $a; $a[] = 2; return $b; },
], [false], [true]);
