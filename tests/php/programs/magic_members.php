<?php
// Magic accessors and calls behind sites that have only seen plain members.
require __DIR__ . '/probe.inc';

class Plain { public $p = 1; public function m($a) { return $a; } public static function s($a) { return $a; } public function __invoke($a) { return -$a; } }
class Magic {
    private $data = ['p' => 5];
    public function __get($name) { echo "get($name) "; return $this->data[$name] ?? $this->$name; }
    public function __set($name, $value) { echo "set($name) "; $this->data[$name] = $value; }
    public function __isset($name) { echo "isset($name) "; return isset($this->data[$name]); }
    public function __unset($name) { echo "unset($name) "; }
    public function __call($name, $arguments) { return [$name, $arguments]; }
    public static function __callStatic($name, $arguments) { return "static $name"; }
    public function __clone() { echo 'clone '; }
}
class Lazy extends Magic { public $p; public function __construct() { unset($this->p); } private function m() {} }
class Angry { public function __get($name) { throw new Exception($name); } public function __call($name, $arguments) { throw new Exception($name); } }
probe([
    'read' => fn($c) => [($o = new $c())->p, $o->p, $o->missing], 'write' => fn($c) => [same($o = new $c())->p = 2, $o->p],
    'update' => fn($c) => [same($o = new $c())->p += 2, $o->p++], 'isset' => fn($c) => [isset(($o = new $c())->p), empty($o->p), $o->q ?? 'd'],
    'indirect' => function ($c) { $o = new $c(); $o->p = []; $o->p[] = 1; unset($o->p); },
    'call' => fn($c) => (new $c())->m(1), 'named' => fn($c) => (new $c())->m(a: 1), 'static' => fn($c) => $c::s(2),
    'invoke' => fn($c) => (new $c())(3), 'clone' => fn($c) => (clone new $c())->p,
], [Plain::class], [Magic::class], [Lazy::class], [Angry::class]);
