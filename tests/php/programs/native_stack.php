<?php
// What fits on the interpreter's native stack fits under Tusk.
class Link { public $next; public function __destruct() { $this->next = null; } }
function objects($length) { for ($head = null; $length-- > 0; $head = $link) { $link = new Link(); $link->next = $head; } return 'objects'; }
function arrays($length) { for ($list = null; $length-- > 0;) { $list = [$length, $list]; } return 'arrays'; }
function callbacks($depth) { return $depth > 0 ? array_map('callbacks', [$depth - 1])[0] : 'callbacks'; }
function inner($depth) { if ($depth > 0) { foreach (inner($depth - 1) as $value) { yield $value; } } else { yield 'generators'; } }
function generators($depth) { return inner($depth)->current(); }
function calls($depth) { return $depth > 0 ? calls($depth - 1) . '' : 'calls'; }

foreach (['objects' => 400, 'arrays' => 4000, 'callbacks' => 400, 'generators' => 400, 'calls' => 50000] as $subject => $depth) {
    for ($turn = 0; $turn < 200; $turn++) { $subject(5); }
    echo $subject($depth * 16), "\n";
    foreach (['512K' => $depth, '96K' => intdiv($depth, 20)] as $size => $share) {
        ini_set('fiber.stack_size', $size);
        (new Fiber(function () use ($subject, $share) { echo $subject($share), "\n"; }))->start();
    }
}
