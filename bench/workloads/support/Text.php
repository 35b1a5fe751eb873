<?php

namespace Workload;

/** Repeatable numbers and filler text for the workloads' inputs. */
final class Text
{
    private const WORDS = [
        'harbour', 'lantern', 'the', 'of', 'and', 'quiet', 'river', 'market', 'a', 'copper', 'morning', 'signal',
        'with', 'garden', 'letter', 'under', 'northern', 'bridge', 'is', 'winter', 'engine', 'small', 'travels',
        'in', 'paper', 'window', 'keeps', 'orchard', 'to', 'stone', 'measure', 'bright', 'island', 'for', 'thread',
        'station', 'returns', 'every', 'valley', 'timber', 'between', 'clock', 'opens', 'meadow', 'salt', 'archive',
    ];

    public function __construct(private int $seed)
    {
    }

    public function int(int $low, int $high): int
    {
        $this->seed = $this->seed * 48271 % 2147483647;
        return $low + ($this->seed >> 4) % ($high - $low + 1);
    }

    public function pick(array $choices): mixed
    {
        return $choices[$this->int(0, count($choices) - 1)];
    }

    /** Calls $make with 0, 1, ... and lists the results. */
    public function many(int $count, callable $make): array
    {
        return array_map($make, range(0, $count - 1));
    }

    public function word(): string
    {
        return $this->pick(self::WORDS);
    }

    public function words(int $count): string
    {
        return implode(' ', $this->many($count, fn() => $this->word()));
    }

    public function title(): string
    {
        return ucfirst($this->words($this->int(2, 5)));
    }

    public function sentence(): string
    {
        return ucfirst($this->words($this->int(5, 14))) . '.';
    }

    public function paragraph(): string
    {
        return implode(' ', $this->many($this->int(2, 5), fn() => $this->sentence()));
    }

    public function identifier(): string
    {
        return $this->word() . ucfirst($this->word());
    }
}
