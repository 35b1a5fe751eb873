<?php
// Checks and coercion of parameter and return types.
require __DIR__ . '/probe.inc';

function takesInt(int $v) { return $v; } function takesFloat(float $v) { return $v; } function takesText(?string $v) { return $v; }
function takesUnion(int|bool|Countable $v) { return $v; } function takesKinds(iterable|callable|int $v) { return 1; }
function givesInt($v): int { return $v; } function givesFloat($v): float { return $v; } function givesSum(int $v): int { return $v + 1; }
class Node { public function same($v): static { return $v === 1 ? $this : $v; } public function both(Countable&Traversable $v): void {} }
class Leaf extends Node {}
function maybeNothing($v): int { if ($v) { return 1; } }
probe([
    'int' => fn($v) => takesInt($v), 'float' => fn($v) => takesFloat($v), 'text' => fn($v) => takesText($v), 'union' => fn($v) => takesUnion($v),
    'kinds' => fn($v) => takesKinds($v), 'gives int' => fn($v) => [givesInt($v), $v], 'gives float' => fn($v) => [givesFloat($v), $v], 'overflow' => fn($v) => givesSum($v),
    'static' => fn($v) => (new Leaf())->same($v), 'intersection' => fn($v) => (new Node())->both($v === 1 ? new ArrayObject() : $v), 'no return' => fn($v) => maybeNothing($v),
], [1], ...singly([...MIXED, 2.0, '1x', 'strlen', new Node(), new Leaf(), new SplStack()]));
