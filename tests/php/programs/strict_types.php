<?php
// strict_types is the caller's for arguments, and the callee's for results, also when inlined.
declare(strict_types=1);
require __DIR__ . '/probe.inc';

function takesInt(int $v) { return $v; } function takesFloat(float $v) { return $v; } function takesText(?string $v) { return $v; }
function takesUnion(int|bool|Countable $v) { return $v; } function takesKinds(iterable|callable|int $v) { return 1; }
function givesInt($v): int { return $v; } function givesFloat($v): float { return $v; } function givesSum(int $v): int { return $v + 1; }
class Typed { public int $int = 0; public float $float = 0.0; }
eval('function looseCall($v) { return takesInt($v); } function looseResult($v): int { return $v; } function looseLength($v) { return strlen($v); }');
probe([
    'int' => fn($v) => takesInt($v), 'float' => fn($v) => takesFloat($v), 'union' => fn($v) => takesUnion($v), 'results' => fn($v) => [givesFloat($v), givesInt($v)],
    'properties' => fn($v) => [same(new Typed())->float = $v, same(new Typed())->int = $v], 'built-ins' => fn($v) => [sqrt($v), abs($v), chr($v), intdiv($v, 2)],
    'loose callees' => fn($v) => [looseResult($v), looseCall($v), looseLength($v)], 'callback' => fn($v) => array_map('takesInt', [$v]),
], [1], ...singly(MIXED));
probe(['strings' => fn($v) => [takesText($v), strlen($v), ord($v), substr($v, 1), strpos($v, 'b')]], ['abc'], ...singly(MIXED));
