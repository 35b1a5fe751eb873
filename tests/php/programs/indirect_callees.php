<?php
// Callees that a value names, extra arguments, and eval() that repeats itself.
require __DIR__ . '/probe.inc';

function twice($n) { return 2 * $n; }
function rest($first, ...$others) { return [$first, $others, func_get_args(), debug_backtrace()[0]['args']]; }
function ignores($first) { $local = 1; return func_get_args(); }
class Base {
    private function secret($n) { return "base $n"; }
    public function open($n) { return static::class . $n; }
    public static function shared($n) { return "static $n"; }
    public function viaThis($name) { return $this->$name(1); }
    public function viaCallable($name) { return call_user_func([$this, $name], 1); }
}
class Derived extends Base {
    public function secret($n) { return "derived $n"; }
    public function __call($name, $arguments) { return "magic $name"; }
}
probe([
    'method' => fn($class, $name) => (new $class())->$name(3),
    'on $this' => fn($class, $name) => (new $class())->viaThis($name),
    'pair' => function ($class, $name) { $pair = [new $class(), $name]; return $pair(3); },
    'call_user_func' => function ($class, $name) { $pair = [new $class(), $name]; return call_user_func_array($pair, [3]); },
    'from inside' => fn($class, $name) => (new $class())->viaCallable($name),
], [Base::class, 'open'], ...pairs([Base::class, Derived::class], ['open', 'OPEN', fresh('open'), 'secret', 'shared', 'none', 5]));
probe([
    'function' => fn($name) => $name(4),
    'call_user_func' => fn($name) => call_user_func($name, 4),
], ['twice'], ...singly(['TWICE', '\\twice', fresh('twice'), 'abs', 'compact', 'Base::shared', 'none', null]));
probe([
    'variadic' => fn($value) => rest(1, $value, fresh('text'), [$value]),
    'undeclared' => fn($value) => ignores(1, $value, new Tracked('extra')),
], [2], ...singly(MIXED));

probe([
    'same closure' => fn($step) => (eval("return function () { static \$n = 0; return \$n += $step; };"))(),
    'captures' => fn($step) => (eval('return fn($n) => $n + $step;'))(1),
    'signature' => fn($step) => (string) (new ReflectionFunction(eval("return function (\$p" . crc32("$step") . ") {};")))->getParameters()[0],
], [1], [2], ['0.0'], ['-0.0'], ['1']);
