<?php
// The engine does not keep every declared type true, and leaves some temporaries undefined.
require __DIR__ . '/probe.inc';

class Lazy { public static array $table; public static Lazy $one; public static ?int $count; public int $own; }
probe([
    '?? on a static property without a value' => fn() => Lazy::$count ?? 'none',
    '?? on an element of one' => fn() => Lazy::$table['k'] ?? 'none',
    '?-> on one' => fn() => Lazy::$one?->own ?? 'none',
    'isset through one' => fn() => [isset(Lazy::$one->own), empty(Lazy::$table['k'])],
    'the same by a computed class' => function () { $class = fresh('Lazy'); return $class::$count ?? 'none'; },
], []);

class Typed { public ?string $label = 'label'; public int $count = 1; public ?Typed $other = null; }
class Wider { public $padding; public int $count = 1; }
function spoiled($object, $name, $value) { $view = @new ArrayObject($object); $view[$name] = $value; return $object; }
probe([
    'a nullable string' => fn(Typed $t) => strlen($t->label ?? ''),
    'a nullable object' => fn(Typed $t) => $t->other === null ? 'nobody' : $t->other->label,
], [new Typed()], [spoiled(new Typed(), 'label', 12345)], [spoiled(new Typed(), 'other', 42)]);
$bump = function ($object) { $object->count += 1; return $object->count; };
for ($turn = 0; $turn < 300; $turn++) {
    $outcomes[attempt(fn() => $bump(spoiled($turn % 2 ? new Typed() : new Wider(), 'count', 1.5)))] = $turn;
}
var_dump($outcomes);

class Changer { public function __destruct() { if ($GLOBALS['changes']) { $GLOBALS['result'] = 7; } } }
function produce($name = 'name'): string { global $result; $result = 'text'; $$name = 0; foreach ([new Changer()] as $_) { unset($_); return $result; } }
function counted(int &$open) { $open++; try { yield 1; } finally { $open--; } }
function while_open(): int { $open = 0; foreach (counted($open) as $_) { return $open; } }
probe([
    'a result that changes after its check' => function ($changes) { $GLOBALS['changes'] = $changes; return strlen(produce()); },
    'a reference that changes after its check' => fn() => while_open(),
    'a reference that a built-in returns' => function ($byReference) {
        $kept = 'kept';
        $stack = new SplStack();
        $stack->__unserialize([6, $byReference ? [&$kept] : [mt_rand(0, 1) ? 1 : 'one'], []]);
        $copy = [$stack->pop()];
        $copy[0] = 'overwritten';
        return $kept;
    },
], [false], [true]);
