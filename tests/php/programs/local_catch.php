<?php
// Exceptions that the throwing function catches itself, and the `@` operator.
require __DIR__ . '/probe.inc';

interface Marked {}
class Mild extends Exception { public $tracked; } class Milder extends Mild implements Marked {}
class Plain implements Marked {}
class Touchy { function __destruct() { throw new Error('touchy'); } }
class_alias(Milder::class, 'Nickname');
function made($kind) {
    $made = match ($kind) { 0 => new Mild('mild'), 1 => new Milder('milder'), 2 => new Error('grave'), 3 => new Plain, 4 => 'text', 5 => null };
    if ($made instanceof Mild) { $made->tracked = new Tracked("e$kind"); }
    return $made;
}
function caughtInside($k) { try { throw made($k); } catch (Mild $e) { return $e->getMessage(); } }
probe([
    'temporary' => function ($k) { try { throw made($k); } catch (Mild) { echo 'caught '; } return 'after'; },
    'local' => function ($k) { $thrown = made($k); try { throw $thrown; } catch (Mild $e) { return $e === $thrown; } },
    'same variable' => function ($k) { $e = made($k); try { throw $e; } catch (Throwable $e) { return $e->getMessage(); } },
    'in order' => function ($k) { try { throw made($k); } catch (Undeclared | Nickname) { return 'alias'; } catch (Marked) { return 'marked'; } catch (Exception $e) { return $e->getLine(); } },
    'replaces' => function ($k) { $e = $k === 1 ? new Touchy : new Tracked('old'); try { try { throw made($k); } catch (Mild $e) { echo 'in '; } } catch (Error $outer) { return [$outer->getMessage(), $e::class]; } },
    'reference' => function ($k) { $box = new class { public int|Mild $slot = 0; }; if ($k) { $e = &$box->slot; } try { throw made($k); } catch (Throwable $e) { return get_debug_type($box->slot); } },
    'in a loop' => function ($k) { $n = 0; foreach ([0, $k, 0, 0] as $i => $kind) { try { if ($i < 3) { throw made($kind); } $n += 100; } catch (Mild $e) { $n++; } } return $n; },
    'out of a loop' => function ($k) { try { foreach ([new Tracked('loop')] as $_) { throw made($k); } } catch (Mild) { echo 'caught '; } },
    'out of a counted loop' => function ($k) { try { for ($i = 0; ; $i++) { if ($i > 3) { throw made($k); } } } catch (Mild) { return $i; } },
    'among operands' => function ($k) { try { return [new Tracked('element'), strlen($k < 9 ? throw made($k) : '')]; } catch (Mild) { return 'caught'; } },
    'finally first' => function ($k) { try { try { throw made($k); } finally { echo 'finally '; } } catch (Mild) { return 'caught'; } },
    'finally last' => function ($k) { try { throw made($k); } catch (Mild) { echo 'caught '; } finally { echo 'finally '; } },
    'within finally' => function ($k) { try { try { throw new Mild('first'); } finally { try { throw made($k); } catch (Mild $e) { echo $e->getPrevious() ? 'chained ' : 'alone '; } } } catch (Mild $e) { return $e->getMessage(); } },
    'from a catch' => function ($k) { try { try { throw made(0); } catch (Mild) { throw made($k); } } catch (Mild $e) { return $e->getMessage(); } },
    'inlined' => fn($k) => caughtInside($k) . caughtInside(0),
    'generator' => fn($k) => iterator_to_array((function () use ($k) { yield 1; try { throw made($k); } catch (Mild) { yield 2; } })()),
], [0], [1], [2], [3], [4], [5]);

function level($k) { return match ($k) { 0 => error_reporting(), 1 => error_reporting(E_WARNING), 2 => error_reporting(E_ERROR), 3 => throw new Mild, 4 => ini_restore('error_reporting'), 5 => error_reporting(-1) }; }
function restored($result) { return [$result, error_reporting(E_ALL), ini_get('error_reporting')]; }
probe([
    'silence' => fn($k) => restored(@level($k)),
    'nested silence' => fn($k) => restored(@[level($k), @level($k), level(0)]),
    'already quiet' => function ($k) { error_reporting(E_ERROR); try { return restored(@level($k)); } finally { error_reporting(E_ALL); } },
    'after a restore' => function ($k) { ini_restore('error_reporting'); return restored(@level($k)); },
], [0], [1], [2], [3], [4], [5]);

class Raising { function __construct(public $k) {} function __destruct() { echo count(debug_backtrace()), ' '; if ($this->k === 1) { throw new Mild('dying'); } if ($this->k === 2) { $GLOBALS['kept'] = $this; } } }
function leaves($k) { $first = new Raising($k); $second = $k === 3 ? [$first] : new Raising($k); return fresh('left'); }
probe([
    'overwritten' => function ($k) { $n = 0; for ($i = 0; $i < 3; $i++) { try { $held = $k === 3 ? 'text' : new Raising($i ? 0 : $k); $n++; } catch (Mild) { $n += 10; } } return $n; },
    'unset' => function ($k) { $held = new Raising($k); $also = $k === 3 ? $held : null; unset($held); return 'unset'; },
    'left' => fn($k) => leaves($k) . leaves(0),
], [0], [1], [2], [3]);

function loads($k) { $own = new Tracked('own'); $text = fresh('text'); if ($k) { eval('$text .= $k; $added = new Tracked("added"); unset($own);'); } return $text; }
function compacts($k) { $own = new Tracked('own'); $list = [$k]; if ($k) { $list = compact('own', 'list'); } return $list; }
probe(['evaluates late' => loads(...), 'has a symbol table' => compacts(...), 'unused' => function ($k) { compacts($k); loads($k); }], [0], [1]);
