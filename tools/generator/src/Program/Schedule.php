<?php

declare(strict_types=1);

namespace Tusk\Generator\Program;

use Tusk\Generator\Grammar\Dice;

/** How often a program runs its code, and from when on odd things happen. */
final class Schedule
{
    private const SITE_REQUESTS = 34;
    private const ROUNDS_A_REQUEST = 3;

    /** Enough for a site's functions to be optimised at the default thresholds before the odd rounds come. */
    public readonly int $requests;
    public readonly int $rounds;
    public readonly int $firstOddRound;
    /** Whether all rounds are run several times, to see that the use of memory settles. */
    public readonly bool $watchesMemory;
    /** Whether calls begin just before the end of a page of the VM's stack. */
    public readonly bool $crowdsStack;
    /** Whether some rounds begin just before the cycle collector is due. */
    public readonly bool $provokesCollector;

    public function __construct(Shape $shape, Dice $dice, bool $mayRepeat)
    {
        $this->requests = $shape === Shape::Site ? self::SITE_REQUESTS : 1;
        $this->rounds = $shape === Shape::Large ? 48 : 22;
        // Oddities during the warm-up get into the profile, so they are compiled rather than guarded against.
        $this->firstOddRound = $dice->chance(35) ? 1 : 11;
        $this->watchesMemory = $shape !== Shape::Large && $this->requests === 1 && $mayRepeat && $dice->chance(12);
        $isQuick = !$this->watchesMemory && $this->requests === 1;
        $this->crowdsStack = $isQuick && $dice->chance(10);
        $this->provokesCollector = $isQuick && $dice->chance(5);
    }

    /** A site's early requests all run the first rounds, and each later one begins a round further on. */
    public function loopHeader(): string
    {
        if ($this->requests === 1) {
            return "for (\$round = 0; \$round < $this->rounds; \$round++) {";
        }
        $length = self::ROUNDS_A_REQUEST;
        $first = 'max(0, REQUEST - ' . ($this->requests - 1 + $length - $this->rounds) . ')';
        return "for (\$round = $first; \$round < $first + $length; \$round++) {";
    }
}
