<?php
// Steps of the engine's that are easy to skip.
require __DIR__ . '/probe.inc';

class Plain { public function label() { return 'plain'; } }
class Other { public function label() { return 'other'; } }
class Listed extends ArrayObject { public function label() { return 'listed'; } }
class Unopened extends SplFileObject { public function __construct() {} public function label() { return 'file'; } }
class Unstarted extends RecursiveIteratorIterator { public function __construct() {} public function label() { return 'walk'; } }
foreach ([new Other(), new Listed()] as $second) {
    $label = eval('return fn($objects) => array_map(fn($object) => $object->label(), $objects); // ' . $second::class);
    probe(['get_method' => $label], [[new Plain(), $second]], [[new Unopened()]], [[new Unstarted()]]);
}

class Setter { public function set($unused, &$target = null) { $target = 'set'; } }
probe(['a call that opcache has cut short' => function ($rare, $box) {
    same((new Setter())->set($rare ? same(match (PHP_OS_FAMILY) { 'Windows' => 1, 'Darwin' => 2 }) : 0, target: $box[0]));
    return $box;
}], [false, ['unset']]);

// The conversion of the argument succeeds, so the engine goes on with the exception pending.
class Spiteful { public function __toString() { return 'text'; } public function __destruct() { throw new Exception('late'); } }
function converts(?string &$text, $other) { return new Tracked($other); }
probe(['an exception that the engine overlooks' => function ($isOdd) {
    $text = $isOdd ? new Spiteful() : 'text';
    return [converts($text, 'positional')->name];
}, 'the same by name' => function ($isOdd) {
    $text = $isOdd ? new Spiteful() : 'text';
    return [fresh('converts')(other: 'named', text: $text)->name];
}], [false], [true]);

function pair($first, $second) { return [$first, $second]; }
probe(['a throw among the arguments, in a loop' => function ($table, $keys) {
    foreach ($keys as $key) { $last = pair(new Tracked($key), same($table[$key] ?? throw new Exception("no $key"))); }
    return $last[1];
}, 'the same, caught each time' => function ($table, $keys) {
    for ($turn = 0; $turn < 4; $turn++) {
        try {
            foreach ([...$keys, 'z'] as $key) { $last = pair($turn, same($table[$key] ?? throw new Exception())); }
        } catch (Exception) {
        }
    }
    return $last ?? null;
}], [['a' => 1, 'b' => 2], ['a', 'b', 'a']], [['a' => 1], ['a', 'a', 'b']], [['a' => 1], ['b']]);

function bits(float $x) { return bin2hex(pack('E', $x)); }
probe([
    'log' => fn($x) => bits(log($x)), 'sqrt' => fn($x) => bits(sqrt($x)), 'sin' => fn($x) => bits(sin($x)),
    'power' => fn($x) => bits($x ** 0.5), 'floor' => fn($x) => bits(floor($x)),
], [2.5], [-1.5], [INF], [-INF], [NAN], [-0.0]);
