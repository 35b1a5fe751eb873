<?php
// Built-ins that call back into compiled code.
require __DIR__ . '/probe.inc';

class Order { public function compare($a, $b) { return $b <=> $a; } public static function twice($n) { return $n * 2; } }
function depth($n) { return $n ? array_sum(array_map('depth', [$n - 1])) + 1 : 0; }
probe([
    'map' => fn($a) => [array_map(fn($n) => $n + 1, $a), array_map('Order::twice', $a), array_map(fn($x, $y) => $x . $y, $a, [1])],
    'sort' => function ($a) { usort($a, function ($x, $y) { echo '.'; return $x - $y; }); $b = $a; uasort($b, [new Order(), 'compare']); return json_encode([$a, $b]); },
    'fold' => fn($a) => [array_filter($a, fn($n) => $n > 1), array_reduce($a, fn($sum, $n) => $sum + $n, 0)],
    'walk' => function ($a) { array_walk($a, function (&$n, $key, $by) { $n *= $by; }, 3); return $a; },
    'outer local' => function ($a) { $total = 0; array_map(function ($n) use (&$total) { $total += $n; }, $a); return $total; },
    'throws' => fn($a) => count(array_map(fn($n) => new Tracked((string) intdiv(6, $n)), $a)),
    'regex' => fn($a) => preg_replace_callback('/\d/', fn($m) => $m[0] * 2, json_encode($a)), 'nested' => fn($a) => depth(count($a) * 3),
], [[3, 1, 2]], [[]], [[1.5, 0, PHP_INT_MAX]], [['b' => '2', 'a' => 1]], [[1, 'x']], [[2, [1]]]);
