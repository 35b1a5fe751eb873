<?php
// Lists that are made only to be taken apart, and all that makes them exist after all.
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
