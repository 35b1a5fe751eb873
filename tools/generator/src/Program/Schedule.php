<?php

declare(strict_types=1);

namespace Tusk\Generator\Program;

use Tusk\Generator\Grammar\Dice;

/** How often a program runs its code, and from when on odd things happen. */
final class Schedule
{
    public readonly int $rounds;
    public readonly int $firstOddRound;
    /** Whether all rounds are run several times, to see that the use of memory settles. */
    public readonly bool $watchesMemory;
    /** Whether calls begin just before the end of a page of the VM's stack. */
    public readonly bool $crowdsStack;
    /** Whether some rounds begin just before the cycle collector is due. */
    public readonly bool $provokesCollector;

    public function __construct(Shape $shape, Dice $dice)
    {
        $this->rounds = $shape === Shape::Large ? 48 : 22;
        // Oddities during the warm-up get into the profile, so they are compiled rather than guarded against.
        $this->firstOddRound = $dice->chance(35) ? 1 : 11;
        $this->watchesMemory = $shape !== Shape::Large && $dice->chance(10);
        $this->crowdsStack = !$this->watchesMemory && $dice->chance(10);
        $this->provokesCollector = !$this->watchesMemory && $dice->chance(5);
    }
}
