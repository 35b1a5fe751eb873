<?php
// A default is evaluated once, although the parameter before it keeps changing its class.
class Counted { public static $made = 0; public function __construct() { self::$made++; } }
interface Shape {}
class Circle implements Shape {}
class Square implements Shape {}
function draw(?Shape $shape = null, $pen = new Counted()) { return 1; }
function scale(int|float|string $by = 1, $pen = new Counted()) { return 1; }
for ($i = 0; $i < 1200; $i++) {
    $turn = intdiv($i, 100) % 3;
    array_map('draw', [[new Circle(), new Square(), null][$turn]]);
    array_map('scale', [[1, 2.5, 'x'][$turn]]);
    draw([new Circle(), new Square(), null][$turn]);
    scale([1, true, 'x'][$turn]);
}
echo Counted::$made, "\n";
