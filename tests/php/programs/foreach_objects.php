<?php
// foreach over properties, iterators and generators.
require __DIR__ . '/probe.inc';

class Fields { public $a = 1; protected $b = 2; private $c = 3; public int $unset; public function inside($o) { foreach ($o as $k => $v) { echo "$k=$v "; } } }
class Steps implements Iterator {
    private $at = 0;
    public function __construct(private $failAt = -1) {}
    public function rewind(): void { echo 'rewind '; $this->at = 0; }
    public function valid(): bool { echo 'valid '; return $this->at < 2; }
    public function current(): mixed { return $this->at === $this->failAt ? throw new Exception('current') : $this->at * 10; }
    public function key(): mixed { echo 'key '; return "k$this->at"; }
    public function next(): void { $this->at++; }
}
class Aggregate implements IteratorAggregate { public function getIterator(): Iterator { $t = new Tracked(); yield 1; yield 'k' => 2; } }
function finished() { $g = (fn() => yield 1)(); foreach ($g as $_); return $g; }
probe([
    'values' => function ($make) { foreach ($make() as $v) { echo "$v "; } echo 'end'; },
    'keys' => function ($make) { foreach ($make() as $k => $v) { echo "$k=$v "; } },
    'break' => function ($make) { foreach ($make() as $v) { break; } echo 'out'; },
    'inside' => fn($make) => (new Fields())->inside($make()),
    'reference' => function ($make) { $o = $make(); foreach ($o as &$v) { $v = 'w'; } return $o; },
    'unsets ahead' => function ($make) { $o = $make(); foreach ($o as $k => $v) { echo $k; unset($o->second); } },
], [fn() => new Fields()], ...singly([fn() => (object) ['first' => 1, 'second' => 2, 3 => 4], fn() => new Steps(), fn() => new Steps(1), fn() => new Aggregate(),
    fn() => (new Aggregate())->getIterator(), fn() => new ArrayIterator([4, 5]), fn() => SplFixedArray::fromArray([6]), finished(...), fn() => [1, 2]]));
