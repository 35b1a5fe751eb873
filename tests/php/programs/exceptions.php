<?php
// try, catch and finally: every way in and out, and what is live meanwhile.
require __DIR__ . '/probe.inc';

class Mild extends Exception {} class Milder extends Mild {}
function risk($kind) { return match ($kind) { 0 => 'fine', 1 => throw new Mild('mild'), 2 => throw new Milder('milder'), 3 => throw new Error('grave'), 4 => 1 % 0, 5 => throw $kind }; }
function descend($depth, $kind) { $t = new Tracked("d$depth"); return $depth ? descend($depth - 1, $kind) : risk($kind); }
probe([
    'dispatch' => function ($k) { try { return risk($k); } catch (Undeclared | Milder) { return 'milder'; } catch (Mild | ArithmeticError $e) { return $e->getMessage(); } },
    'locals' => function ($k) { $n = 1; $f = 0.5; try { $n++; $f *= 3; risk($k); $n++; $f = 'text'; } catch (Throwable) { $n *= 10; } return [$n, $f]; },
    'finally' => function ($k) { $s = fresh('kept'); try { risk($k); return $s; } finally { $s .= ' changed'; echo "$s "; } },
    'overrides' => function ($k) { try { return [new Tracked('lost'), risk($k)]; } finally { return 'finally'; } },
    'chains' => function ($k) { try { try { risk($k); } finally { risk($k ? 3 : 0); } } catch (Error $e) { return $e->getPrevious()?->getMessage(); } },
    'loops' => function ($k) { foreach ([0, $k, 0] as $i => $kind) { try { try { risk($kind); continue; } catch (Milder) { break; } finally { echo "in$i "; } } catch (Mild) { echo 'mild '; } finally { echo "out$i "; } } },
    'rethrows' => function ($k) { try { return descend(2, $k); } catch (Mild $e) { throw new LogicException('wrapped', 0, $e); } },
    'live values' => function ($k) { foreach ([new Tracked('loop')] as $_) { switch (fresh('ab')) { case 'ab': return [new Tracked('element'), new Tracked(@risk($k))]; } } },
    'silence ends' => function ($k) { try { @risk($k); } catch (Throwable) {} return error_reporting(); },
], [0], [1], [2], [3], [4], [5], [6]);
