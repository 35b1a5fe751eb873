<?php
// The array built-ins that have helpers of their own.
namespace App;
require __DIR__ . '/probe.inc';

function moved(array $array, int $steps): array { while ($steps-- > 0) { next($array); } return $array; }
function without(array $array, ...$keys): array { foreach ($keys as $key) { unset($array[$key]); } return $array; }
$shared = 'shared';
$lone = ['x' => 1, 'y' => 2];
$lone['x'] = &$gone;
unset($gone);
$arrays = [
    [], [1, 2, 3], ['a' => 1, 5 => 2, fresh('b') => fresh('text')], [-4 => 1, 'a' => [2]], without([1, 2, 3], 0), without([1, 2, 3], 1, 2), without(['a' => 1], 'a'),
    without(moved(['a' => 1, 'b' => 2, 'c' => 3], 1), 'b'), moved([1, 2], 1), moved([1, 2], 2), ['a' => &$shared, 'r' => &$shared], $lone, array_flip(range('a', 'z')),
];
probe([
    'current' => fn($a) => current($a), 'key' => fn($a) => key($a), 'ends' => fn($a) => [array_key_first($a), array_key_last($a)],
    'temporary' => fn($a) => [current([new \Tracked(), $a])->name, key([fresh('k') => $a])],
], [[4, 5]], ...singly([...$arrays, null, 'text']));
probe(['merge' => function ($a, $b) { $merged = array_merge($a, $b); $merged[] = key($merged); return $merged; }], [['a' => 1], ['b' => 2]], ...pairs([...$arrays, null]));
probe(['replaced' => function ($key) {
    gc_collect_cycles();
    $merged = array_merge(['a' => new \Tracked('first'), 3 => 0], [$key => new \Tracked('second')]);
    echo 'roots ', gc_status()['roots'], ' ';
    return count($merged);
}], ['a'], ['b'], [3]);
probe(['loose search' => fn($needle, $list) => in_array($needle, $list)], ['b', ['a', 'b']],
    ...pairs([...STRINGS, 1], [['10', 'abc', fresh('1')], ['x', 1, null], ['x', &$shared], [], [new \ArrayObject()]]));
