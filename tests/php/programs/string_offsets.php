<?php
// String length, offsets and comparison.
require __DIR__ . '/probe.inc';

probe([
    'read' => fn($s, $i) => $s[$i], 'compare' => fn($s, $i) => [$s[$i] === 'b', $s[$i] == '0', $s[$i] >= 'a'], 'ord' => fn($s, $i) => ord($s[$i]),
    'quiet' => fn($s, $i) => [isset($s[$i]), empty($s[$i]), $s[$i] ?? 'none'], 'ends' => fn($s, $i) => $s[0] . $s[-1] . $s[strlen($s) - 1],
    'write' => function ($s, $i) { $s[$i] = 'X'; return $s; }, 'temporary' => fn($s, $i) => ($s . $s)[$i],
], ['abc', 1], ...pairs(['abc', '', "\xff0"], [0, 2, 3, 6, -1, -3, -4, '1', '1x', 'x', 1.5, null]));
probe(['far' => fn($i) => 'abc'[$i]], [1], ...singly(INTS));
probe(['written value' => function ($c) { $s = fresh('abc'); return [$s[1] = $c, $s]; }], ['x'], [''], ['long'], [5], [null], [[]]);
probe([
    '===' => fn($a, $b) => $a === $b, '==' => fn($a, $b) => $a == $b ? 'y' : 'n', '<' => fn($a, $b) => $a < $b, '<=>' => fn($a, $b) => $a <=> $b,
], ['abc', 'abd'], ...pairs(STRINGS, array_map('fresh', STRINGS)));
probe(['constant' => fn($a) => [$a === 'abc', $a == '10', $a != 'a', $a !== '']], ['abc'], ...singly(array_map('fresh', STRINGS)));
