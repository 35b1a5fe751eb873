<?php
// Arithmetic, increment and decrement on operands that are not numbers.
require __DIR__ . '/probe.inc';

probe(['+' => fn($a, $b) => $a + $b, '*' => fn($a, $b) => $a * $b, '%' => fn($a, $b) => $a % $b], [7, 2], ...pairs(MIXED));
class Counter { public $loose; public int $typed = 0; public static $shared; }
probe([
    '++$a' => fn($a) => [++$a, $a], '$a++' => fn($a) => [$a++, $a], '--$a' => fn($a) => [--$a, $a], '$a--' => fn($a) => [$a--, $a],
    'element' => function ($a) { $list = [$a, $a]; $list[0]++; --$list[1]; $list['new']++; return $list; },
    'property' => function ($a) { $c = new Counter(); $c->loose = $a; return [$c->loose++, ++$c->loose, --$c->loose]; },
    'typed' => function ($a) { $c = new Counter(); $c->typed = $a; return [$c->typed++, --$c->typed, $c->typed--]; },
    'static' => function ($a) { Counter::$shared = $a; return [Counter::$shared++, --Counter::$shared]; },
], [5], ...singly([...MIXED, PHP_INT_MIN, 'Az', 'zz', '1.5', new stdClass()]));
probe([
    'counted' => function ($a, $b) { $sum = 3; $sum += $a; $sum *= $b; return [$sum, $a + $b, $a - 1.5, 7 * $b, $a | $b, 1 << $a]; }, 'divided' => fn($a, $b) => [6 / $a, 6 % $b],
], [true, true], ...pairs([null, false, true, 2, 1.5, '1']));
probe(['union' => fn($a, $b) => [$a + $b, [new Tracked('left')] + [new Tracked('right')] + $b]], [[1], ['k' => 2]], ...pairs([[], [1, 2], [1 => 'x', 'k' => fresh('text')], 1]));
probe(['least' => fn($a, $b) => [min($a, $b), max($a, $b)]], [1.5, 2.5], ...pairs([0.0, -0.0, 1.5, -INF, NAN, 1]));
probe(['resource' => fn($a) => \is_resource($a)], ['text'], [STDIN], [1], [(function () { fclose($file = tmpfile()); return $file; })()]);
