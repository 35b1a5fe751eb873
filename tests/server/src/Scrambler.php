<?php

declare(strict_types=1);

namespace Tusk\Tests\Server;

use Random\Engine\Mt19937;
use Random\Randomizer;

/** Makes a profile that is well formed, but wrong about counts, types, classes and callees. */
final class Scrambler
{
    private const TARGET = '/ (?:class|function|method|code|none) \S+(?= \d)/';

    private readonly Randomizer $dice;
    /** One field in this many is changed. */
    private readonly int $rarity;

    public function __construct(int $seed)
    {
        $this->dice = new Randomizer(new Mt19937($seed));
        $this->rarity = $this->pick([2, 10, 40]);
    }

    public function scramble(string $profile): string
    {
        preg_match_all(self::TARGET, $profile, $targets);
        $retarget = fn(array $match): string => $this->strikes(4) ? $this->pick($targets[0]) : $match[0];
        $lines = explode("\n", preg_replace_callback(self::TARGET, $retarget, $profile));
        return implode("\n", array_map($this->scrambleNumbers(...), $lines));
    }

    private function scrambleNumbers(string $line): string
    {
        $words = explode(' ', $line);
        $count = fn(): int => $this->pick([0, 1, 1000, 0xffffffff]);
        $byte = fn(): int => $this->pick([0, 1, 2, 3, 200, 255]);
        $types = fn(): string => dechex($this->dice->getInt(0, 0xffff) & $this->dice->getInt(0, 0xffff));
        $fields = match ($words[0]) {
            'function' => [$count],
            'op' => [$count, $types, $types, $types, $types, $byte, $byte, $byte],
            'loop' => [$count, ...array_fill(0, count($words) - 3, $types)],
            default => [],
        };
        foreach ($fields as $index => $field) {
            $words[2 + $index] = $this->strikes($this->rarity) ? $field() : $words[2 + $index];
        }
        return implode(' ', $words);
    }

    private function strikes(int $rarity): bool
    {
        return $this->dice->getInt(1, $rarity) === 1;
    }

    /** @param list<mixed> $choices */
    private function pick(array $choices): mixed
    {
        return $choices[$this->dice->getInt(0, count($choices) - 1)];
    }
}
