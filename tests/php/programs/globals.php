<?php
// global, $GLOBALS, superglobals, and variables reached by name.
require __DIR__ . '/probe.inc';

$counter = 0;
function bump($by) { global $counter; return $counter += $by; }
function forget() { unset($GLOBALS['counter']); }
function crowd() { static $n = 0; for ($i = 0; $i < 20; $i++) { $GLOBALS['filler' . $n++] = $i; } }
probe([
    'global' => fn($odd) => bump($odd ? 0.5 : 1), 'both ways' => function ($odd) { global $counter; $counter = 1; $GLOBALS['counter'] = $odd ? 'text' : 2; return $counter; },
    'unset meanwhile' => function ($odd) { global $counter; $counter = 5; if ($odd) { forget(); } return [bump(1), $counter]; },
    'table grows' => function ($odd) { global $dynamic; if ($odd) { crowd(); } return [++$dynamic, $GLOBALS['dynamic']]; },
    'undefined' => fn($odd) => [isset($GLOBALS['nothing']), $GLOBALS[$odd ? 'nothing' : 'counter']],
    'superglobal' => function ($odd) { $_GET['n'] = $odd ? [] : 1; return $_GET; },
    'by name' => function ($odd) { $a = 1; $b = 2; $name = $odd ? 'a' : 'other'; for ($i = 0; $i < 2; $i++) { $b += $a; $$name = 1.5; } return [$a, $b, isset($$name)]; },
    'extract' => function ($odd) { $a = 1; extract($odd ? ['a' => '7', 'b' => 2] : []); return [$a + 1, compact('a'), $b ?? 0]; },
], [false], [true]);

function peek() { return [isset($GLOBALS['watched']), empty($GLOBALS['watched']), $GLOBALS['watched'] ?? 'none', $GLOBALS['this'] ?? 'no object', isset($_ENV)]; }
function fetch() { return $GLOBALS['watched']; }
for ($i = 0; $i < 300; $i++) {
    $watched = $i < 250 ? $i : MIXED[$i % count(MIXED)];
    if ($i % 7 === 0 && $i > 200) { unset($watched); }
    if ($i === 280) { crowd(); $alias = &$watched; }
    echo crc32(serialize([peek(), fetch(), $GLOBALS['i']])), ' ';
}
