<?php
// Packed arrays: bounds, holes, growth, and the turn into a hash table.
require __DIR__ . '/probe.inc';

$holes = [1, 2, 3, 4];
unset($holes[1], $holes[3]);
$odd = [[[1, 2, 3], 3], [[1, 2, 3], -1], [[1, 2, 3], 8], [[1, 2, 3], 1 << 32], [[1], PHP_INT_MAX], [[1, 2], '1'], [[1, 2], 1.7], [[1, 2], true], [[1], null], [[1], []],
    [[], 0], [$holes, 1], [$holes, 3], [[2 => 'b', 1 => 'a'], 1], [[1.5, fresh('text')], 1], [null, 0], [false, 0], [7, 0], ['abc', 1], [new ArrayObject([5, 6]), 1]];
probe([
    'read' => fn($a, $i) => $a[$i], 'constant' => fn($a, $i) => [$a[0], $a[2]], 'literal' => fn($a, $i) => [10, 20, 30][$i],
    'write' => function ($a, $i) { $a[$i] = 'new'; $a[] = 'last'; return $a; },
    'update' => function ($a, $i) { $a[$i] += 2; $a[0] *= 1.5; return $a; },
    'append' => function ($a, $i) { for ($n = 0; $n < 10; $n++) { $a[] = $n; } return json_encode($a); },
    'pop then push' => function ($a, $i) { unset($a[$i]); $a[] = 'x'; return $a; },
    'build' => fn($a, $i) => [$i, $i => $a, 5],
    'spread' => fn($a, $i) => [0, ...$a, $i],
    'may alias' => function ($a, $i) { $before = $a[0]; $a[$i] = 99; return [$before, $a[0]]; },
], [[1, 2, 3], 1], ...$odd);

probe([
    'count around a new element' => function ($a, $i) { $a[] = 0; $before = count($a); $a[$i] = 1; return count($a) - $before; },
], [[1, 2, 3], 9], [[1, 2, 3], 1]);
