<?php
// Arrays that are made only to be taken apart, and all that makes them exist after all.
require __DIR__ . '/probe.inc';

function divide($a, $b): array { return [intdiv($a, $b), $a % $b]; }
function both($a, $b) { return [$a, $b]; }
function either($a, $b) { if ($a > $b) { return [$b, $a]; } return [$a, $b]; }
function guarded($a, $b) { $guard = new Tracked('g'); return [$a, $b]; }
function nested($a, $b) { return both($b, $a); }
class Cell { public $left = 1; public int $right = 2; }

probe([
    'swap' => function ($a, $b) { [$a, $b] = [$b, $a]; return "$a $b"; },
    'step' => function ($a, $b) { for ($i = 0; $i < 5; $i++) { [$a, $b] = [$b, $a + $b]; } return "$a $b"; },
    'elements' => function ($a, $b) { $list = [$a, $b, 3]; [$list[0], $list[2]] = [$list[2], $list[0]]; return $list; },
    'properties' => function ($a, $b) { $cell = new Cell(); [$cell->left, $cell->right] = [$a, $b]; return $cell; },
    'divide' => function ($a, $b) { [$q, $r] = divide($a, $b); return "$q $r"; },
    'either' => function ($a, $b) { [$low, $high] = either($a, $b); return "$low $high"; },
    'guarded' => function ($a, $b) { [$x, $y] = guarded($a, $b); return "$x $y"; },
    'nested' => function ($a, $b) { [$x, $y] = nested($a, $b); return "$x $y"; },
    'skipped' => function ($a, $b) { [, $y] = both($a, $b); return $y; },
    'too few' => function ($a, $b) { [$x, $y, $z] = both($a, $b); return $z; },
    'kept' => function ($a, $b) { $list = [$x, $y] = both($a, $b); return [$list, $x, $y]; },
    'inner list' => function ($a, $b) { [[$x, $y], $z] = [[$a, $b], $a]; return "$x $y $z"; },
], [7, 2], [2, 7], [PHP_INT_MAX, 1], [1.5, 2], ['3', '4'], [7, 0], [null, 1]);

probe([
    'order of destructors' => function ($name) { [$a] = [new Tracked("$name-1"), new Tracked("$name-2")]; echo 'after '; },
    'overwritten object' => function ($name) { $a = new Tracked($name); [$a, $b] = both(fresh($name), 2); echo "$a "; },
    'swapped objects' => function ($name) { $a = new Tracked($name); $b = [new Tracked('b')]; [$a, $b] = [$b, $a]; echo 'after '; },
], ['t'], [5]);

function point($x, $y) { return ['x' => $x, 'y' => $y]; }
function norm($p) { return $p['x'] * $p['x'] + $p['y'] * $p['y']; }
function option($options, $fallback) { return isset($options['size']) ? $options['size'] + count($options) : $options['none'] ?? $fallback; }
function halves($a, $b) { $record = ['a' => $a, 'b' => yield $a, 'c' => $a + $b, 'd' => yield $b, 'a' => 5]; return $record; }
class Thrower { public function __destruct() { throw new Exception('from a destructor'); } }

probe([
    'record' => function ($a, $b) { ['x' => $x, 'y' => $y] = point($a, $b); return $x + $y; },
    'argument' => fn($a, $b) => norm(['x' => $a, 'y' => $b]),
    'two at once' => function ($a, $b) { $p = point($a, $b); $q = [$b, $a]; return $p['x'] * $q[0] + $p['y'] * $q[1]; },
    'five at once' => function ($a, $b) { $p = [$a]; $q = [$b]; $r = [$a, 1]; $s = [$b, 2]; $t = [3, $a]; return $p[0] + $q[0] + $r[0] * $s[0] + $t[1]; },
    'options' => fn($a, $b) => option(['size' => $a, 'other' => $b], 1) . option(['other' => $b], $a),
    'missing' => fn($a, $b) => ['x' => $a]['y'] . [$a, $b][2] . [$a][-1] . ['x' => $a][0] . [$a]['x'] . [$a, $b]['1'],
    'half-way' => fn($a, $b) => ['a' => $a, 'b' => $a + $b, 'c' => $a * $b, 7 => $b, 'd' => $a - $b, $a],
    'eight names' => fn($a, $b) => ['a' => $a, 'b' => 1, 'c' => $a + $b, 'd' => 2, 'e' => 3, 'f' => $b, 'g' => $a * $b, 'h' => 4],
    'repeated name' => fn($a, $b) => ['a' => $a, 'b' => $a + $b, 'a' => $b, 'c' => 1],
    'branches' => fn($a, $b) => ['a' => $a, 'b' => $a > $b ? "$a" : $b, 'c' => strrev("$a$b"), 'd' => $a + $b],
    'reference' => function ($a, $b) { $record = ['a' => $a, 'b' => &$b, 'c' => $a + $b]; $b = 'changed'; return $record; },
    'spread' => fn($a, $b) => ['a' => $a, ...['c' => $b, 'b' => 0], 'b' => $a + $b],
    'written' => function ($a, $b) { $p = point($a, $b); $q = $p; $p['x'] = 0; $q['z'] = 1; return [$p['x'], $q['x'], count($p), count($q)]; },
    'sorted' => function ($a, $b) { $list = [$a, $b]; sort($list); return $list[0]; },
    'suspended' => function ($a, $b) { $g = halves($a, $b); $g->send(1); $g->send(2); return $g->getReturn(); },
], [7, 2], [2, 7], [PHP_INT_MAX, 1], [1.5, 2], ['3', '4'], ['x', 1], [null, 1], [[], 1]);

probe([
    'held objects' => function ($a, $b) { $n = ['x' => $a ? new Thrower() : null, 'y' => new Tracked($b), 'n' => 1]['n']; echo 'after '; },
    'strings first' => fn($a, $b) => [$a ? new Thrower() : 0, fresh($b)][1],
], [0, 't'], [1, 'u']);
