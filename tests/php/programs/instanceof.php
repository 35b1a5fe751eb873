<?php
// instanceof and the questions about classes.
require __DIR__ . '/probe.inc';

interface Shape {} interface Round extends Shape {}
abstract class Figure implements Shape { public function kin($o) { return [$o instanceof self, $o instanceof static]; } }
class Square extends Figure {} class Circle extends Figure implements Round {} final class Dot extends Circle {} class Stranger {}
class_alias('Circle', 'Ring');
$referenced = new Dot();
probe([
    'class' => fn($o) => $o instanceof Circle, 'final' => fn($o) => $o instanceof Dot ? 'y' : 'n', 'interface' => fn($o) => [$o instanceof Shape, $o instanceof Round, $o instanceof Countable],
    'alias' => fn($o) => [$o instanceof Ring, $o instanceof Undeclared], 'dynamic' => fn($o) => new Dot() instanceof $o, 'relative' => fn($o) => (new Circle())->kin($o),
    'narrowing' => fn($o) => $o instanceof Figure ? ($o instanceof Circle ? ($o instanceof Dot ? 3 : 2) : 1) : 0,
    'temporary' => fn($o) => [new Tracked() instanceof Shape, print('after ')], 'name' => fn($o) => [$o::class, get_class($o)],
], [new Circle()], [new Square()], [new Dot()], [&$referenced], [new Stranger()], [new class extends Square implements Round {}], [new ArrayObject()], [fn() => 1], ['Circle'], [null], [[]]);

class Marked { const MARK = 1; public static $seen = 2; } class Remarked extends Marked { const MARK = [3]; } class Dying extends Marked { public function __destruct() { throw new Exception('died'); } }
spl_autoload_register(function ($name) { echo "load $name "; if ($name === 'Late') { eval('class Late extends Marked {}'); } });
$names = ['Remarked', 'marked', '\\Marked', fresh('Marked'), 'Late', 'Absent', 'self', 'static', '', 'Stranger', new Remarked(), null, 1];
probe(['by name' => fn($c) => [new Remarked() instanceof $c, 1 instanceof $c, $c::MARK, $c::$seen, new $c()]], ['Marked'], ...singly($names));
probe(['by object' => fn($c) => [new Marked() instanceof $c, $c::MARK, new $c()]], [new Marked()], ...singly($names));
probe(['by temporary' => fn($c) => (new $c())::MARK], ['Marked'], ['Remarked'], ['Dying']);
