<?php
// Casts between all types.
require __DIR__ . '/probe.inc';

class Named { public $shown = 1; private $hidden = 2; public function __toString(): string { return fresh('12 monkeys'); } }
probe([
    'int' => fn($a) => (int) $a, 'float' => fn($a) => (float) $a, 'bool' => fn($a) => (bool) $a, 'string' => fn($a) => (string) $a,
    'array' => fn($a) => (array) $a, 'object' => fn($a) => (object) $a, 'there and back' => fn($a) => (int) (float) $a,
], [3], ...singly([...MIXED, ...INTS, ...FLOATS, ...STRINGS, new Named(), new stdClass()]));
probe(['float to int' => fn($a) => (int) $a, 'float to string' => fn($a) => "$a"], [2.75], ...singly([...FLOATS, -9223372036854775808.0, 9223372036854775808.0, -0.9]));
probe(['string to int' => fn($a) => (int) $a, 'functions' => fn($a) => [intval($a), floatval($a), boolval($a), strval($a)]], ['42'], ...singly(STRINGS));
foreach ([[fresh('7 days')], [null], [[1]], [true]] as $usual) {
    probe(eval('return [ // ' . gettype($usual[0]) . '
        "to int" => fn($a) => [(int) $a, (int) same($a)], "to array" => function ($a) { $list = (array) same($a); $list[] = $a; return [$list, (array) $a]; },
        "type" => fn($a) => [gettype($a), gettype(same($a))],
    ];'), $usual, ...singly([...MIXED, ...STRINGS, '-9223372036854775808', '1e1000', new Named(), fopen('php://memory', 'r')]));
}
