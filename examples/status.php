<?php

// Counts primes, then shows what Tusk compiled to do it.
// usage: scripts/run examples/status.php

declare(strict_types=1);

namespace Examples\Status;

function countPrimesBelow(int $limit): int
{
    $composite = array_fill(0, $limit, false);
    $count = 0;
    for ($n = 2; $n < $limit; $n++) {
        if ($composite[$n]) {
            continue;
        }
        $count++;
        for ($multiple = $n * $n; $multiple < $limit; $multiple += $n) {
            $composite[$multiple] = true;
        }
    }
    return $count;
}

echo countPrimesBelow(2_000_000), " primes below 2,000,000\n";
echo function_exists('Tusk\status') ? json_encode(\Tusk\status(), JSON_PRETTY_PRINT) : 'Tusk is not loaded', "\n";
