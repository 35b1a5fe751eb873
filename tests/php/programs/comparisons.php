<?php
// Loose and strict comparison, as a value and fused with a jump either way.
require __DIR__ . '/probe.inc';

$odd = [...pairs(MIXED), ...pairs([0, PHP_INT_MAX, 9007199254740993], FLOATS), [new stdClass(), new stdClass()], [[1, 2], [1 => 2, 0 => 1]]];
probe([
    '==' => fn($a, $b) => $a == $b, '===' => fn($a, $b) => $a === $b, '<' => fn($a, $b) => $a < $b, '<=>' => fn($a, $b) => $a <=> $b,
    'if !=' => fn($a, $b) => $a != $b ? 'y' : 'n', 'if !==' => fn($a, $b) => $a !== $b ? 'y' : 'n', 'if >=' => fn($a, $b) => $a >= $b ? 'y' : 'n',
], [1, 2], ...$odd);
probe([
    'float values' => fn($a, $b) => [$a == $b, $a != $b, $a === $b, $a !== $b, $a < $b, $a <= $b, $a > $b, !($a < $b), $a <=> $b, $a == $a],
    'float jumps' => fn($a, $b) => ($a < $b ? 1 : 0) . (!($a <= $b) ? 1 : 0) . ($a == $b ? 1 : 0) . ($a != $b ? 1 : 0) . ($a > $b || $a <= $b ? 1 : 0),
], [1.0, 2.0], ...pairs([0.0, -0.0, 1.0, INF, NAN]));
probe(['constants' => fn($a) => [$a === null, $a == null, $a === false, $a == true, $a === 0, $a == 0, $a === '', $a == '', $a === [], $a == []]], [1], ...singly(MIXED));
