<?php

// Adds up the lines of an order.
namespace Workload;

final class Record
{
    /** @param array<string, int> $fields */
    public function __construct(private array $fields)
    {
    }

    public function __get(string $name): int
    {
        return $this->fields[$name];
    }
}

final class Line
{
    public function __construct(public int $cents, public int $quantity)
    {
    }
}

/** @param list<Record|Line> $lines */
function total(array $lines): int
{
    $total = 0;
    for ($round = 0; $round < 100000; $round++) {
        foreach ($lines as $line) {
            $total += $line->cents * $line->quantity; // Finding: Record::__get()
        }
    }
    return $total;
}

function before(): int
{
    return total(array_map(fn(int $n): Record => new Record(['cents' => $n, 'quantity' => 2]), range(1, 100)));
}

function after(): int
{
    return total(array_map(fn(int $n): Line => new Line($n, 2), range(1, 100)));
}
