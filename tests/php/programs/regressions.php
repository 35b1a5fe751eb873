<?php
// Programs that were once compiled wrongly, reduced to what went wrong.
require __DIR__ . '/probe.inc';

class Caller
{
    public $field = 7;
    public function afterClosureCall($closure) { $closure(); return [static::class, $this->field]; }
    public static function afterStaticClosureCall($closure) { $closure(); return static::class; }
}
probe([
    'jump into a smart branch' => fn($known, $n) => ($known ?? $n < 3) ? 'yes' : 'no',
    'jump into a smart branch from a ternary' => fn($known, $n) => ($known ? 1 : $n === 3) ? 'yes' : 'no',
    '$this after calling a closure' => fn() => (new Caller())->afterClosureCall(fn() => 1),
    'static after calling a closure' => fn() => Caller::afterStaticClosureCall(fn() => 1),
], [true, 1], [null, 1], [null, 3], [false, 3]);

function &reference_to(&$variable) { return $variable; }
probe([
    'null assigned into itself' => function () { $a = null; $b = &$a; $a[0] = $b; return is_array($a[0]); },
    'returned reference assigned into itself' => function ($n) { $copy = $a = [$n]; $a[0] = reference_to($a); return is_array($a[0][0]); },
], [1]);

// An inlined callee makes a reference of a variable that the top-level loop knows as a number.
function raise_global() { global $level; $level++; }
for ($turn = 0, $sum = 0; $turn < 100; $turn++) {
    unset($level);
    $level = $turn;
    raise_global();
    $sum += $level;
}
echo "$sum\n";

// The array is separated before it is read as the value.
for ($turn = 0, $sum = 0; $turn < 100; $turn++) {
    $copy = $nest = [$turn];
    $GLOBALS['nest'][0] = $nest;
    $sum += is_array($nest[0][0]) ? 1 : 0;
}
echo "$sum\n";

// In code that a bound closure includes, $this need not belong to the scope.
class Unrelated { public $first = 'first'; public $second = 'second'; }
class Owner { public $second = 'own'; public function kind() { return 'owner'; } }
$evaluate = Closure::bind(
    fn() => eval('for ($i = 0, $n = 0; $i < 100; $i++) { $n += $this instanceof self ? 1 : 0; $me = $this; $last = $me->second; } return "$n $last";'),
    new Unrelated(),
    Owner::class,
);
echo $evaluate(), "\n";

// The engine leaves a call's named arguments in the frame of __call, for its return to release.
trait Answers { public function answer($name, $arguments) { return 1; } }
class AnswersAll { public function __call($name, $arguments) { return 1; } public static function __callStatic($name, $arguments) { return 1; } }
class AnswersByAlias { use Answers { answer as __call; } }
probe([
    'named argument of __call' => fn() => (new AnswersAll())->missing(item: new Tracked()),
    'named argument of __callStatic' => fn() => AnswersAll::missing(item: new Tracked()),
    'named argument of an aliased __call' => fn() => (new AnswersByAlias())->missing(item: new Tracked()),
], []);

// Under another allocator, a string may end where its block does. Memory checkers see this one.
probe(['appending to an exact block' => function ($n) { $text = str_repeat('ab', $n); $text .= 'cd'; return $text; }], [5]);

// A new object with magic accessors must not inherit "being printed" from the memory that it takes.
class Guarded { public $value = 1; public function __get($name) { return 0; } }
probe([
    'printing a new object' => function ($n) { $sameSize = str_repeat("\xff", 47 + $n); $sameSize = null; return new Guarded(); },
], [0]);

// Returning a local may start the cycle collector, whose destructors see the returning function.
class Litter { public $link; public function __destruct() { echo implode(' ', array_column(debug_backtrace(), 'function')), "\n"; } }
function hand_back($value) { return $value; }
function make_and_hand_back() { return count(hand_back([new stdClass()])); }
for ($turn = 0; $turn < 60; $turn++) {
    if ($turn % 10 === 9) {
        $cycle = new Litter();
        $cycle->link = $cycle;
        unset($cycle);
        while (gc_status()['roots'] < gc_status()['threshold'] - 1) { $cycle = []; $cycle[0] = &$cycle; unset($cycle); }
    }
    make_and_hand_back();
}

// Converting one argument may change a reference that has passed its check, which is not checked again.
class Meddler { public function __toString() { $GLOBALS['shared'] = '1.5'; return 'text'; } }
function keep_as_received(int|float &$number, string $text) { return $number; }
for ($turn = 0, $kinds = []; $turn < 200; $turn++) {
    $shared = 2.5;
    $kinds[gettype(keep_as_received($shared, new Meddler()))] = $turn;
}
var_dump($kinds);

class Counted { public int|string $count = 1; }
probe(['reference to an unset property by a computed name' => function ($unset) {
    $object = new Counted();
    if ($unset) { unset($object->count); }
    $alias = &$object->{strtolower('COUNT')};
    return serialize($object);
}], [false], [true]);
