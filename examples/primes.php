<?php

// Counts the primes below a limit. It prints the same in every run, as `tusk check` needs.
// usage: scripts/run examples/primes.php [LIMIT]

declare(strict_types=1);

namespace Examples\Primes;

function divides(int $divisor, int $number): bool
{
    return $number % $divisor === 0;
}

function isPrime(int $number): bool
{
    for ($divisor = 2; $divisor * $divisor <= $number; $divisor++) {
        if (divides($divisor, $number)) {
            return false;
        }
    }
    return true;
}

function countPrimesBelow(int $limit): int
{
    $count = 0;
    for ($number = 2; $number < $limit; $number++) {
        $count += isPrime($number) ? 1 : 0;
    }
    return $count;
}

$limit = (int) ($argv[1] ?? 300_000);
echo countPrimesBelow($limit), " primes below $limit\n";
