<?php
// Numeric built-ins at their edges.
namespace App;
require __DIR__ . '/probe.inc';

$edges = [0, -1, 2, PHP_INT_MAX, PHP_INT_MIN, 0.0, -0.0, 2.0, NAN, INF, '3', null];
probe(['min' => fn($a, $b) => min($a, $b), 'max' => fn($a, $b) => max($a, $b), 'intdiv' => fn($a, $b) => intdiv($a, $b), 'three' => fn($a, $b) => \max($a, 1, $b)], [7, 2], ...pairs($edges));
probe(['float min' => fn($a, $b) => \min($a, $b), 'float max' => fn($a, $b) => \max($a, $b), 'fmod' => fn($a, $b) => [fmod($a, $b), fdiv($a, $b)]], [1.5, 2.5], ...pairs([0.0, -0.0, 1.0, NAN, -INF]));
probe([
    'abs' => fn($n) => abs($n), 'sqrt' => fn($n) => sqrt($n), 'rounding' => fn($n) => [floor($n), ceil($n), round($n)], 'constant divisor' => fn($n) => [intdiv($n, 2), intdiv($n, 7), intdiv($n, -1)],
], [9], ...singly([...INTS, -7, '4', null, []]));
probe(['float abs' => fn($n) => abs($n), 'float sqrt' => fn($n) => sqrt($n), 'others' => fn($n) => [floor($n), ceil($n), is_nan($n), sin($n), pow($n, 2)]], [2.25], ...singly([...FLOATS, -0.5]));
probe(['arity' => fn($odd) => $odd ? [attempt(fn() => abs()), attempt(fn() => min(1)), attempt(fn() => sqrt(1, 2)), max([1, 3]), abs(num: -1)] : 0], [false], [true]);
