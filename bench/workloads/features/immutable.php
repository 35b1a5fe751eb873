<?php

// Value objects that change by cloning, and arrays that change by union.
namespace Workload\Immutable;

final class Query
{
    private int $limit = 10;
    private int $offset = 0;
    private string $table = 'orders';
    private array $options = ['cached' => true];

    public function limit(int $limit): self
    {
        $copy = clone $this;
        $copy->limit = $limit;
        return $copy;
    }
    public function skip(int $count): self
    {
        $copy = clone $this;
        $copy->offset += $count;
        return $copy;
    }
    public function cost(array $options): int
    {
        return $this->limit + $this->offset + strlen($this->table) + count($options + $this->options);
    }
}

return function (): string {
    $sum = 0;
    $query = new Query();
    for ($i = 0; $i < 400000; $i++) {
        $sum += $query->limit($i % 50)->skip(5)->skip($i % 3)->cost($i % 4 ? [] : ['timeout' => $i]);
    }
    return (string) $sum;
};
