<?php

// Lists: in-place quicksort through a reference, a prime sieve, a matrix product.
namespace Workload\PackedArrays;

function quicksort(array &$items, int $low, int $high): void
{
    while ($low < $high) {
        $pivot = $items[($low + $high) >> 1];
        $i = $low;
        $j = $high;
        while ($i <= $j) {
            while ($items[$i] < $pivot) {
                $i++;
            }
            while ($items[$j] > $pivot) {
                $j--;
            }
            if ($i <= $j) {
                $held = $items[$i];
                $items[$i++] = $items[$j];
                $items[$j--] = $held;
            }
        }
        quicksort($items, $low, $j);
        $low = $i;
    }
}

function countPrimes(int $limit): int
{
    $composite = array_fill(0, $limit + 1, false);
    $count = 0;
    for ($n = 2; $n <= $limit; $n++) {
        if (!$composite[$n]) {
            $count++;
            for ($multiple = $n * $n; $multiple <= $limit; $multiple += $n) {
                $composite[$multiple] = true;
            }
        }
    }
    return $count;
}

function multiply(array $a, array $b): array
{
    $size = count($a);
    $product = [];
    for ($i = 0; $i < $size; $i++) {
        for ($j = 0; $j < $size; $j++) {
            $sum = 0.0;
            for ($k = 0; $k < $size; $k++) {
                $sum += $a[$i][$k] * $b[$k][$j];
            }
            $product[$i][$j] = $sum;
        }
    }
    return $product;
}

return function (): string {
    $seed = 42;
    $items = [];
    for ($i = 0; $i < 50000; $i++) {
        $seed = $seed * 48271 % 2147483647;
        $items[] = $seed % 1000000;
    }
    quicksort($items, 0, count($items) - 1);
    $sorted = 0;
    foreach ($items as $item) {
        $sorted = ($sorted * 31 + $item) % 1000000007;
    }

    $primes = 0;
    for ($round = 0; $round < 6; $round++) {
        $primes += countPrimes(100000 + $round);
    }

    $matrix = [];
    for ($i = 0; $i < 110; $i++) {
        for ($j = 0; $j < 110; $j++) {
            $matrix[$i][$j] = ($i * 3 + $j * 5) % 17 * 0.125;
        }
    }
    $total = 0.0;
    foreach (multiply($matrix, $matrix) as $row) {
        foreach ($row as $cell) {
            $total += $cell;
        }
    }
    return sprintf('%d:%d:%.6f', $sorted, $primes, $total);
};
