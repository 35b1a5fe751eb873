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
