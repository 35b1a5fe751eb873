<?php

// foreach over iterators that are written in PHP, one inside another.
namespace Workload\Iterator;

final class Range implements \Iterator
{
    private int $at = 0;

    public function __construct(private int $first, private int $last)
    {
    }
    public function rewind(): void
    {
        $this->at = $this->first;
    }
    public function valid(): bool
    {
        return $this->at <= $this->last;
    }
    public function current(): int
    {
        return $this->at * 3;
    }
    public function key(): int
    {
        return $this->at - $this->first;
    }
    public function next(): void
    {
        $this->at++;
    }
}

return function (): string {
    $sum = 0;
    foreach (new Range(1, 2000) as $row) {
        foreach (new Range($row, $row + 300) as $key => $value) {
            $sum = ($sum + $key * $value) % 1000003;
        }
    }
    return (string) $sum;
};
