<?php
// Generators that compiled code resumes itself, other iterators, and properties behind handlers.
require __DIR__ . '/probe.inc';

function source($odd) {
    for ($i = 0; $i < 6; $i++) {
        $sent = yield $i => new Tracked("v$i");
        if ($i !== 3) { continue; }
        match ($odd) {
            'throws' => throw new Exception('inside'),
            'delegates' => yield from [7, 8],
            'nests' => yield from source(''),
            'in a call' => print strlen((string) (yield 9)),
            'traces' => print implode(',', array_column(debug_backtrace(), 'function')),
            'resumes itself' => $GLOBALS['current']->next(),
            default => null,
        };
        if ($odd === 'returns') { return $sent; }
    }
}
$odd = singly(['throws', 'delegates', 'nests', 'in a call', 'traces', 'resumes itself', 'returns']);
probe([
    'foreach' => function ($odd) { foreach ($GLOBALS['current'] = source($odd) as $key => $value) { echo $key; } $GLOBALS['current'] = null; },
    'send' => function ($odd) { $it = $GLOBALS['current'] = source($odd); for ($n = 0; $it->valid(); $n++) { echo get_debug_type($it->send($n)); } $GLOBALS['current'] = null; },
], [''], ...$odd);
$current = null;
probe([
    'any object' => function ($make) { foreach ($make() as $key => $value) { echo "$key=$value "; } },
], [fn() => new ArrayIterator([1, 2])], [fn() => (object) ['a' => 1]], [fn() => new LimitIterator(new ArrayIterator([1, 2, 3]), 1)], [fn() => [4, 5]]);

class Magic {
    public function __get($name) { return $name === 'bad' ? throw new Exception($name) : new Tracked($name); }
    public function __isset($name) { return $name === 'bad' ? throw new Exception($name) : $name !== 'none'; }
}
probe([
    'read' => fn($object, $name) => get_debug_type($object->$name),
    'coalesce' => fn($object, $name) => get_debug_type($object->$name ?? 0),
    'isset' => fn($object, $name) => isset($object->$name) ? 'set' : [empty($object->$name)],
    'literal' => fn($object) => get_debug_type($object->days),
], [new Magic(), 'a'], ...pairs([new Magic(), (object) ['a' => 0], new DateInterval('P1D'), new Tracked(), null], ['a', 'none', 'bad', 'd', 'name', 1]));

class Model { const KIND = 'model'; public static $table = 'models'; public static function about() { return static::KIND . static::$table . isset(static::$table); } }
class User extends Model { const KIND = self::class . '!'; }
class Post extends Model { public static $table = Post::KIND . 's'; }
class Broken extends Model { const KIND = MISSING; }
$turn = 0;
probe(['late static members' => function ($classes) use (&$turn) { return $classes[$turn++ % count($classes)]::about(); }],
    [[Model::class, User::class]], [[Post::class]], [[Broken::class]]);
