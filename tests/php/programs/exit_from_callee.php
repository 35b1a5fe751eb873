<?php
// exit unwinds compiled frames, and runs destructors but no finally.
// Exit status: 7
require __DIR__ . '/probe.inc';

function check($n) { $local = new Tracked("local $n"); if ($n === 300) { exit(7); } return $n; }
function second($a, $b) { return $b; }
function loop() { $held = new Tracked('held'); try { for ($i = 0; ; $i++) { second(new Tracked('pending'), check($i)); } } finally { echo 'finally'; } }
register_shutdown_function(function () { for ($i = $sum = 0; $i < 300; $i++) { $sum += $i; } echo "shutdown $sum\n"; });
$global = new Tracked('global');
loop();
