<?php
// String and sparse keys: moved, deleted, colliding, numeric and not interned.
require __DIR__ . '/probe.inc';

$deleted = ['id' => 1, 'name' => 'x', 'more' => 2];
unset($deleted['name']);
$large = array_flip(array_map(fn($n) => "key$n", range(0, 40))) + ['name' => 'late'];
$target = 'referenced';
probe([
    'constant' => fn($a) => $a['name'], 'twice' => fn($a) => [$a['id'], $a['name'], $a['id']],
    'write' => function ($a) { $a['name'] = 'new'; $a['other'] = 1; return array_slice($a, -3); },
    'update' => function ($a) { $a['name'] .= '!'; $a['id']++; return [$a['name'], $a['id']]; },
    'reinsert' => function ($a) { unset($a['id']); $a['id'] = 2; return array_key_last($a) . count($a); },
    'literal' => fn($a) => ['name' => $a['id'] ?? 0, 'id' => 1, 'name' => 'again', 5 => 'five', 'six'],
], [['id' => 1, 'name' => 'x']], [['name' => 1, 'id' => 2]], [[fresh('id') => 1, fresh('name') => 2.5]], [$deleted], [$large], [[]], [[1, 2]], [['id' => null, 'name' => &$target]], [null]);
probe([
    'read' => fn($key) => ['a' => 1, 'Ez' => 2, 10 => 3, '01' => 4, '' => 5, -5 => 6, 1 => 7][$key],
    'write' => function ($key) { $a = ['a' => 0]; $a[$key] = 1; $a[] = 2; return $a; },
    'tally' => function ($key) { $a = []; for ($i = 0; $i < 20; $i++) { $a[$key . $i % 11] = ($a[$key . $i % 11] ?? 0) + 1; } return json_encode($a); },
    'exists' => fn($key) => array_key_exists($key, ['a' => null, 10 => 0, '' => 1]),
], ['a'], ...singly([...STRINGS, fresh('Ez'), 'FY', '-5', 10, -5, null, 1.0, false, []]));

// Keys of each length whose hash is not known yet, in a table that the engine has filled.
$keys = [];
foreach (['k', "\x7f", "\0", 'é', 'Name\\'] as $piece) { for ($length = 0; $length < 40; $length++) { $keys[] = substr(str_repeat("$piece-", 40), 0, $length); } }
$table = array_flip($keys);
probe(['unhashed keys' => function ($table) use ($keys) {
    foreach ($keys as $key) { $found[fresh($key)] = $table[fresh($key)] ?? 'lost'; }
    return [implode(' ', $found), count(array_intersect_key($table, $found))];
}], [$table]);
