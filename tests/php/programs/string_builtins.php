<?php
// String built-ins, called unqualified from a namespace, which 8.5 does without a frame.
namespace App;
require __DIR__ . '/probe.inc';

class Text { public function __toString(): string { return fresh('object'); } }
probe([
    'strlen' => fn($s) => strlen($s), 'qualified' => fn($s) => [\strlen($s), \ord($s)], 'ord' => fn($s) => ord($s), 'case' => fn($s) => [strtolower($s), strtoupper($s), trim($s)],
    'temporary' => fn($s) => strlen($s . 'x') + ord("$s!"), 'unused' => function ($s) { strlen($s); substr($s, 1); },
], ['a'], ...singly([...MIXED, "\xffA ", fresh('Long Text'), new Text(), new \stdClass()]));
probe(['chr' => fn($n) => bin2hex(chr($n)), 'qualified' => fn($n) => bin2hex(\chr($n))], [65], ...singly([...INTS, 255, 256, '66', 1.5, null]));
$offsets = [0, 1, 5, 6, -1, -5, -6, PHP_INT_MAX, PHP_INT_MIN, null];
probe(['substr' => fn($from, $length) => substr('hello', $from, $length), 'to the end' => fn($from, $length) => substr(fresh('hello'), $from)], [1, 2], ...pairs($offsets));
probe([
    'strpos' => fn($needle, $from) => strpos('hello', $needle, $from), 'found' => fn($needle, $from) => strpos('hello', $needle) !== false,
    'tests' => fn($needle, $from) => [str_contains('hello', $needle), str_starts_with('hello', $needle), str_ends_with('hello', $needle), strcmp($needle, 'l') <=> 0],
], ['l', 0], ...pairs(['', 'h', 'lo', 'hello!', 'z', 1], [0, 4, 5, 6, -2, -6]));
