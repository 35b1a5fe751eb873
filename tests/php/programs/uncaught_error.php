<?php
// An uncaught error in an inlined callee prints the whole backtrace.
// Exit status: 255
require __DIR__ . '/probe.inc';

class Account { public function share($total, $parts) { $total += 1; return remainder($total, $parts); } }
function remainder($a, $b) { return $a % $b; }
function run(Account $account) { for ($i = 300, $sum = 0; ; $i--) { $sum += $account->share($sum, $i); } }
register_shutdown_function(fn() => print(remainder(7, 4) . "\n"));
run(new Account());
