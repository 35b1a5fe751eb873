<?php

// Books sales against a stock, through a function.
namespace Workload;

/**
 * @param list<int> $stock
 * @return list<int>
 */
function withSale(array $stock, int $item): array
{
    $stock[$item] -= 1; // Finding: first copies all of it
    return $stock;
}

/** @param list<int> $stock */
function bookSale(array &$stock, int $item): void
{
    $stock[$item] -= 1;
}

function before(): int
{
    $stock = array_fill(0, 4000, 100);
    for ($sale = 0; $sale < 100000; $sale++) {
        $stock = withSale($stock, $sale * 13 % 4000);
    }
    return array_sum($stock);
}

function after(): int
{
    $stock = array_fill(0, 4000, 100);
    for ($sale = 0; $sale < 100000; $sale++) {
        bookSale($stock, $sale * 13 % 4000);
    }
    return array_sum($stock);
}
