<?php
// Call sites that meet more and more receivers, and the rules of visibility.
require __DIR__ . '/probe.inc';

abstract class Animal {
    public function __construct(protected $legs = 4) {}
    public function speak($n) { return "generic $n"; }
    private function secret() { return 'animal'; }
    public function reveal() { return $this->secret() . $this->hook(); }
    protected function hook() { return $this->legs; }
    public function chain() { $this->legs++; return $this; }
}
class Dog extends Animal { public function speak($n) { return 'woof ' . parent::speak($n); } }
class Cat extends Animal { public function secret() { return 'cat'; } protected function hook() { return 'overridden'; } }
class Bird extends Animal { public function __construct() { parent::__construct(2); } public function speak($n, $extra = 'tweet') { return $extra; } }
class Fish extends Animal { public function speak($n) { yield $n; } }
class Robot { public static function speak($n) { return static::class; } private function reveal() {} }
class Parrot { public function speak(&$n) { return ++$n; } }
class Suicidal extends Tracked { public function run(&$holder) { $holder = null; echo 'alive '; return $this->name; } }
probe([
    'virtual' => function ($c) { $n = 1; return [(new $c())->speak($n), $n]; }, 'private' => fn($c) => (new $c())->reveal(), 'fluent' => fn($c) => (new $c())->chain()->chain(),
    'by name' => function ($c) { $name = 'SPEAK'; $n = 1; return [[new $c(), 'speak']($n), (new $c())->$name($n)]; },
], ['Dog'], ['Cat'], ['Bird'], ['Fish'], ['Robot'], ['Parrot'], ['ArrayObject']);
probe([
    'no object' => fn($o) => $o->speak(print('argument ')), 'nullsafe' => fn($o) => $o?->chain()->speak(1),
    'receiver is kept' => function ($o) { $s = new Suicidal(); return $s->run($s); }, 'receiver replaced' => fn($o) => $o->speak($o = 5),
], [new Dog()], [null], [5], [new Cat()]);
