<?php
// Compiled calls build the arguments of __call and __callStatic themselves.
require __DIR__ . '/probe.inc';

class Loud { public function __destruct() { echo 'gone '; } }
class Lists {
    public function __call($name, $all) { $all[] = 'next'; return [$name, array_keys($all), func_num_args()]; }
    public static function __callStatic($name, $all) { return [static::class, $name, count($all)]; }
}
class Heir extends Lists {}
class Yields { public function __call($name, $all) { yield $name; yield count($all); } public static function __callStatic($name, $all) { yield $name; } }
class Refers { public $p = 1; public function &__call($name, $all) { return $this->p; } public static function &__callStatic($name, $all) { return $name; } }
class Rest { public function __call($name, $all, ...$rest) { return [$name, $rest]; } public static function __callStatic($name, $all, ...$rest) { return $rest; } }
class Traces {
    public function __call(string $name, array $all): array { $top = debug_backtrace()[0]; return [$top['function'], count($top['args']), $top['line']]; }
    public static function __callStatic($name, $all) { throw new Exception($name); }
}
class Deep {
    public function __call($name, $all) { return strlen($name) < 30 ? $this->{"{$name}x"}(...$all) : count($all); }
    public static function __callStatic($name, $all) { return (new static())->$name($all); }
    public function __destruct() { echo 'done '; }
}
function seen($value) { return $value instanceof Generator ? iterator_to_array($value) : $value; }
probe([
    'none' => fn($c) => seen((new $c())->none()), 'one' => fn($c) => seen((new $c())->One(new Loud())),
    'many' => fn($c) => seen((new $c())->many(1, 2, 3, 4, 5, 6, 7, 8, new Loud(), "$c!")),
    'unpacked' => fn($c) => seen((new $c())->unpacked(...range(1, 20000)) ? 1 : 0),
    'named' => fn($c) => seen((new $c())->named(1, a: new Loud())),
    'nested' => function ($c) { $o = new $c(); return seen($o->outer($o->inner(1), $o->other())); },
    'unused' => function ($c) { (new $c())->unused(new Loud()); echo 'after '; },
    'static' => fn($c) => seen($c::there(new Loud(), 2)),
    'callable' => fn($c) => seen(call_user_func([new $c(), 'indirect'], 1)),
], [Lists::class], [Heir::class], [Yields::class], [Refers::class], [Rest::class], [Traces::class], [Deep::class]);
