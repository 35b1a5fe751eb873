<?php
// Ghosts and proxies have the class that the guards expect, and empty slots.
// Needs PHP: 8.4
require __DIR__ . '/probe.inc';

class Entity { public $loose = 1; public int $typed = 2; public array $list = []; public function total() { return $this->loose + $this->typed; } }
$class = new ReflectionClass(Entity::class);
$ghost = fn() => $class->newLazyGhost(function ($o) { echo 'ghost '; $o->typed = 20; });
$partial = function () use ($ghost, $class) { $class->getProperty('loose')->setRawValueWithoutLazyInitialization($o = $ghost(), 5); return $o; };
$proxy = fn() => $class->newLazyProxy(function () { echo 'proxy '; return new Entity(); });
probe([
    'read' => fn($make) => $make()->loose, 'method' => fn($make) => [($o = $make())->total(), $o->total()],
    'write' => function ($make) { $o = $make(); $o->typed = 3; echo 'written '; $o->loose = 4; return $o; },
    'update' => function ($make) { $o = $make(); $o->typed++; $o->list[] = 1; return $o; }, 'isset' => fn($make) => isset($make()->typed),
    'clone' => fn($make) => (clone $make())->typed, 'foreach' => function ($make) { foreach ($make() as $k => $v) { echo $k; } },
    'reset meanwhile' => function ($make) use ($class) { $o = new Entity(); $a = $o->typed; if ($class->isUninitializedLazyObject($make())) { $class->resetAsLazyGhost($o, function ($o) { $o->typed = 9; }); } return [$a, $o->typed]; },
], [fn() => new Entity()], [$ghost], [$partial], [$proxy], [fn() => $class->initializeLazyObject($proxy())], [fn() => $class->newLazyGhost(fn() => throw new Exception('no data'))]);
