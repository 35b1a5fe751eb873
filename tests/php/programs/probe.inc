<?php
// The driver and the odd values that the programs share.

const INTS = [0, 1, -1, 2, 63, 64, -64, 2147483647, 2147483648, -2147483649, 3037000500, 9007199254740993, PHP_INT_MAX, PHP_INT_MIN];
const FLOATS = [0.0, -0.0, 1.0, -2.5, 0.1, 9007199254740992.0, 9.3e18, -1e19, 1.7e308, 5e-324, INF, -INF, NAN];
const STRINGS = ['', '0', '1', '-0', '01', '1.0', '1e1', '10', ' 1', '1 ', '1x', 'a', 'abc', 'abd', "a\0", "\xff", '9223372036854775808'];
const MIXED = [null, false, true, 0, 1, PHP_INT_MAX, 0.0, 1.5, NAN, '', '0', '3', 'x', [], [1], ['k' => 1]];

/** Says when it is destroyed, which shows every mistake in counting references. */
class Tracked
{
    public function __construct(public $name = 't', public $next = null) {}
    public function __destruct() { echo "~$this->name "; }
}

/** Each value as the only argument, or as the last after some fixed ones. */
function singly(array $values, ...$before): array { return array_map(fn($value) => [...$before, $value], $values); }

function pairs(array $left, ?array $right = null): array { return array_merge(...array_map(fn($value) => singly($right ?? $left, $value), $left)); }

/** An equal string that is neither interned nor hashed yet. */
function fresh(string $text): string { return strrev(strrev($text)); }

/** PHP lets a call, but not `new` or an assignment, stand on the left of a write. */
function same($value) { return $value; }

function describe(Throwable $error): string { return $error::class . ": {$error->getMessage()} @{$error->getLine()}"; }

function attempt(Closure $action) { try { return $action(); } catch (Throwable $error) { return describe($error); } }

function show_warning($level, $message, $file, $line) { echo "[$level $message @$line] "; }

function outcome(callable $subject, array $arguments): string
{
    ob_start();
    try { var_dump($subject(...$arguments)); } catch (Throwable $error) { echo 'threw ', describe($error); unset($error); }
    return ob_get_clean();
}

/**
 * Calls each subject with the usual arguments until it is hot, then with each odd set, then with
 * the usual ones again. A line holds a set's first outcome and a checksum of all its outcomes.
 */
function probe(array $subjects, array $usual, array ...$odd): void
{
    // A few odd sets get hot themselves; many only make the guards fail.
    $oddCalls = count($odd) > 24 ? 2 : 30;
    foreach ($subjects as $title => $subject) {
        foreach ([$usual, ...$odd, $usual] as $set => $arguments) {
            $first = $all = outcome($subject, $arguments);
            if ($set === 0 && str_contains($first, 'threw ')) { echo "$title fails in its usual case: $first\n"; exit(3); }
            for ($left = $set === 0 ? 200 : $oddCalls; $left > 1; $left--) { $all .= outcome($subject, $arguments); }
            echo "$title $set: ", preg_replace('/\n */', ' ', $first), ' #', crc32($all), "\n";
        }
    }
}

set_error_handler('show_warning');
