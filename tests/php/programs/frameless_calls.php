<?php
// Frameless built-ins in backtraces, and the other opcodes and call flags that 8.4 adds.
// Needs PHP: 8.4
namespace App;
require __DIR__ . '/probe.inc';

class Spy { public function __toString(): string { echo json_encode(array_map(fn($f) => [$f['function'], count($f['args'] ?? [])], array_slice(debug_backtrace(), 0, 3))); return 'spy'; } }
function traced(\Closure $action) { try { return $action(); } catch (\TypeError $e) { return [$e->getTrace()[0]['function'], $e->getTrace()[0]['args']]; } }
#[\Deprecated] function old($v) { return $v; }
probe([
    'one' => fn($v) => traced(fn() => [trim($v), \dirname($v)]), 'two' => fn($v) => traced(fn() => [strpos($v, 'p'), \str_contains('spy', $v), implode($v, [1, 2])]),
    'three' => fn($v) => traced(fn() => [substr($v, 1, 2), \str_replace('s', 'x', $v), strtr($v, 'a', 'b')]),
    'temporaries' => fn($v) => traced(fn() => \substr([$v, new \Tracked()][0], \strlen(fresh('ab')) - 1)),
    'undefined' => function ($v) { if (is_string($v)) { $x = $v; } return [\trim($x), \is_numeric($x), \in_array($x, [$x])]; },
    'formatted' => fn($v) => \sprintf('%s|%d', $v, $v),
], ['a sp'], [new Spy()], [12], [null], [[]]);
probe(['deprecated' => fn($name) => old($name)], ['LOW'], [1]);

// An argument's destructor sees the call in its backtrace, unless an earlier argument has been released.
class Witness { public function __destruct() { foreach (debug_backtrace() as $frame) { echo $frame['function'], '/', count($frame['args'] ?? []), ' '; } } }
probe([
    'first argument dies' => fn($list) => in_array(new Witness(), $list, true),
    'second argument dies' => fn($list) => in_array($list[0], [new Witness()], true),
    'second argument dies after a local' => fn($list) => in_array($list, [new Witness()], true),
    'both die' => fn($list) => in_array(new Witness(), [new Witness(), 'text']),
], [[1, 2]]);

// While its exception unwinds, a destructor still finds the call in its backtrace.
class Bystander { public function __destruct() { echo implode(' ', array_column(debug_backtrace(), 'function')), ' '; } }
probe(['unwinding' => fn($text, $n) => same([new Bystander(), substr($text, $n & 3)])], ['abc', 1], [[], 1]);
