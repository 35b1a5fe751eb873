<?php
// Powers, bools as numbers, and writes to one byte of a string.
require __DIR__ . '/probe.inc';

probe(['int squared' => fn($n) => $n ** 2], [12], ...singly([...INTS, 1.5, '3']));
probe(['float squared' => fn($x) => $x ** 2], [1.1], ...singly([...FLOATS, 3]));
probe(['float power' => fn($x, $y) => $x ** $y], [1.1, 2.5], ...pairs([0.0, -0.0, -8.0, 2, INF, NAN], [-1.0, 0.0, 1 / 3, 3]));
probe(['bool as int' => fn($flag) => (int) $flag], [true], ...singly(MIXED));

class Buffer { public string $bytes = ''; }
probe([
    'local' => function ($at, $byte) { $text = fresh('abcd'); $seen = [$text => 1]; $copy = $text; $text[0] = 'x'; $text[$at] = $byte; return [$text, $copy, isset($seen[$text])]; },
    'looked up before' => function ($at, $byte) { $text = fresh('abcd'); $map = ['abcd' => 1, 'azcd' => 2]; $old = $map[$text] . $text[1] . ($text === 'abcd'); $text[$at] = $byte; return [$old, $map[$text] ?? 0, $text[1], $text === 'abcd']; },
    'property' => function ($at, $byte) { $buffer = new Buffer(); $buffer->bytes = fresh('abcd'); $buffer->bytes[$at] = $byte; return $buffer->bytes; },
    'reference' => function ($at, $byte) { $text = fresh('abcd'); $alias = &$text; $alias[$at] = $byte; return $text; },
], [1, 'z'], [-1, 'z'], [4, 'z'], [9, 'z'], [-9, 'z'], [1, ''], [1, 'zz'], [1, 7], ['1', 'z'], [1, fresh('y')]);
