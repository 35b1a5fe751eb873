<?php
// Array and type built-ins, called unqualified from a namespace and qualified.
namespace App;
require __DIR__ . '/probe.inc';

class Sized implements \Countable { public function count(): int { echo 'counted '; return 7; } }
$closed = fopen('php://memory', 'r');
fclose($closed);
$holes = [1, 2, 3];
unset($holes[1]);
$values = singly([...MIXED, $holes, new Sized(), new \stdClass(), fopen('php://memory', 'r'), $closed]);
probe([
    'count' => fn($v) => count($v), 'qualified' => fn($v) => \count($v), 'recursive' => fn($v) => count([$v, $v], COUNT_RECURSIVE),
    'is' => fn($v) => json_encode([is_null($v), is_bool($v), is_int($v), is_float($v), is_string($v), is_array($v), is_object($v), is_resource($v), is_scalar($v), is_numeric($v), is_iterable($v)]),
    'qualified is' => fn($v) => json_encode([\is_null($v), \is_bool($v), \is_int($v), \is_float($v), \is_string($v), \is_array($v), \is_object($v), \is_resource($v), \is_scalar($v), \gettype($v)]),
    'key exists' => fn($v) => [array_key_exists(1, $v), \array_key_exists('k', $v)], 'ends' => fn($v) => [array_key_first($v), end($v), key($v), reset($v), implode(',', $v)],
], [[1, 2]], ...$values);
probe([
    'loose' => fn($v) => in_array($v, [fresh('ab'), '1', 2, null]), 'strict' => fn($v) => in_array($v, [fresh('ab'), '1', 2, 1.5, [1]], true),
    'constant strings' => fn($v) => [\in_array($v, ['ab', 'x', '']), \in_array($v, ['ab', '3', 1], true)], 'as haystack' => fn($v) => in_array(1, $v === 'ab' ? [] : $v),
], ['ab'], ...singly([...MIXED, '01', 2.0]));
