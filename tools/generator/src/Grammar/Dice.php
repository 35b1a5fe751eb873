<?php

declare(strict_types=1);

namespace Tusk\Generator\Grammar;

use Random\Engine\Xoshiro256StarStar;
use Random\Randomizer;

/** Every random choice of one program. */
final class Dice
{
    private readonly Randomizer $random;

    public function __construct(int $seed)
    {
        $this->random = new Randomizer(new Xoshiro256StarStar($seed));
    }

    public function between(int $low, int $high): int
    {
        return $this->random->getInt($low, $high);
    }

    public function chance(int $percent): bool
    {
        return $this->random->getInt(0, 99) < $percent;
    }

    /**
     * @template T
     * @param non-empty-list<T> $options
     * @return T
     */
    public function pick(array $options): mixed
    {
        return $options[$this->random->getInt(0, count($options) - 1)];
    }
}
