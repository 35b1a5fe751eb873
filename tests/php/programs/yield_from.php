<?php
// Delegation to arrays, iterators and generators, shared and nested.
require __DIR__ . '/probe.inc';

function inner($n) { $got = yield $n; yield $got; return 12 % $n; }
function outer($source) { yield 'first'; $result = yield from $source; yield 'k' => $result; }
function tree($depth) { if ($depth > 0) { yield from tree($depth - 1); yield $depth; yield from tree($depth - 1); } }
function catching($source) { try { yield from $source; } catch (Throwable $e) { yield count($e->getTrace()); } finally { echo 'finally '; } }
function started() { $g = inner(5); $g->next(); return $g; }
function finished() { $g = inner(5); foreach ($g as $_); return $g; }
function drain($g) { foreach ($g as $k => $v) { echo "$k=$v "; } }
probe([
    'drain' => fn($make) => drain(outer(outer($make()))), 'catching' => fn($make) => drain(catching($make())),
    'send' => function ($make) { $g = outer($make()); return [$g->send('a'), $g->send('b'), $g->send('c')]; },
    'throw' => function ($make) { $g = catching(outer($make())); $g->next(); return $g->throw(new Exception()); },
    'shared' => function ($make) { $source = $make(); $a = outer($source); $b = outer($source); for ($i = 0; $i < 3; $i++) { $a->next(); $b->next(); echo $a->current(), '/', $b->current(), ' '; } },
], [fn() => inner(5)], ...singly([fn() => inner(0), fn() => [1, 'x' => 2], fn() => [], fn() => new ArrayIterator([3, 4]), fn() => tree(3), started(...), finished(...), fn() => 5]));
