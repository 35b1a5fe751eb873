<?php
// Arguments and results by reference, where the site cannot know in advance.
require __DIR__ . '/probe.inc';

class Box { public $value = 1; public int $typed = 1; public function &slot() { return $this->value; } }
function byValue($a) { $a = 'value'; return 0; }
function byReference(&$a) { $a = 'reference'; return 1; }
function manyReferences(&...$all) { foreach ($all as &$a) { $a = 'each'; } }
function swap(&$a, &$b) { $t = $a; $a = $b; $b = $t; }
function addBoth(&$a, &$b) { $a += 1; $b *= 2; return $a; }
function &first(array &$list) { return $list[0]; }
probe([
    'local' => function ($f) { $x = [2, 1]; $copy = $x; $f($x); return [$x, $copy]; }, 'undefined' => function ($f) { $f($x); return $x ?? 'unset'; },
    'element' => function ($f) { $a = [[3]]; $f($a[0]); $f($a['new']); return $a; }, 'property' => function ($f) { $b = new Box(); $f($b->value); $f($b->typed); return $b; },
    'result' => fn($f) => $f(range(1, 2)), 'constant' => fn($f) => $f(1), 'unpacked' => function ($f) { $a = [[1]]; $f(...$a); return $a; },
], ['byValue'], ['byReference'], ['manyReferences'], ['sort']);
probe([
    'swap' => function ($same) { $a = [1, fresh('two')]; swap($a[0], $a[$same ? 0 : 1]); return $a; },
    'aliased' => function ($same) { $a = $b = 3; if ($same) { $b = &$a; } return [addBoth($a, $b), $a, $b]; },
    'returned' => function ($same) { $list = [1]; $r = &first($list); $v = first($list); $r = $same; $b = new Box(); $s = &$b->slot(); $s++; return [$list, $v, $b]; },
    'built-in' => function ($same) { preg_match('/b+/', $same ? 'x' : 'abbc', $m); $stack = [1]; array_push($stack, $m); return [array_pop($stack), $stack]; },
], [false], [true]);
