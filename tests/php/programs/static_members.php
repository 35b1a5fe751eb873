<?php
// Static properties, late static binding, and one trait in several classes.
require __DIR__ . '/probe.inc';

trait Counts { private static $count = 0; private $own = self::class; public static function bump() { return [self::class, static::class, ++self::$count]; } public function own() { return $this->own; } }
class Base {
    use Counts;
    public static $shared = 0; public static $redeclared = 'base'; public static int $typed = 0; private static ?self $instance = null;
    public static function make() { return new static(); }
    public static function name() { return static::$redeclared; }
    public static function instance() { if (self::$instance === null) { self::$instance = new static(); } return self::$instance; }
    public static function reset() { self::$instance = null; }
}
class Derived extends Base { public static $redeclared = 'derived'; public static function name() { return [parent::name(), Base::name()]; } }
class Other { public $padding; use Counts; public static int $typed; private static $shared; }
probe([
    'shared' => fn($c) => [++$c::$shared, Base::$shared], 'late binding' => fn($c) => [$c::name(), $c::make()::class], 'trait' => fn($c) => [$c::bump(), (new $c())->own()],
    'typed' => fn($c) => [$c::$typed += 1, $c::$typed = '7', attempt(fn() => $c::$typed = 'x')],
    'singleton' => function ($c) { if ($c !== 'Base') { Base::reset(); } return [$c::instance()::class, Base::instance() === Base::instance()]; },
    'rebound' => function ($c) { $x = 1; if ($c !== 'Base') { Base::$shared = &$x; } Base::$shared = 5; $x++; return Base::$shared; },
], ['Base'], ['Derived'], ['Other'], ['Missing'], [new Derived()]);

// Before 8.5, passing a typed one makes it a reference, so that the next value is assigned through that.
class Passed { public static array $list = []; public static function pass($callee) { return $callee(static::$list); } }
function passes($callee, $class) { return [$callee(Passed::$list), $class::pass($callee)]; }
for ($i = 0; $i < 60; $i++) { eval("class Passed$i extends Passed { public static array \$list = []; }"); }
for ($i = 0; $i < 60; $i++) {
    $fresh = "Passed$i";
    $held = [[$i]];
    passes(fn($list) => count($list), $fresh);
    gc_collect_cycles();
    $fresh::$list = $held;
    echo gc_status()['roots'], ' ';
}
