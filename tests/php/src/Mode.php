<?php

declare(strict_types=1);

namespace Tusk\Tests;

/** Settings that bring a short program into compiled code. */
enum Mode
{
    case Live;
    /** Optimises from the thinnest profile, so that most guesses are wrong. */
    case Eager;
    /** Optimises from a profile that has seen the usual paths. */
    case Profiled;

    /** @return list<string> */
    public function settings(): array
    {
        return match ($this) {
            self::Live => ['tusk.mode=live', 'tusk.threshold=1'],
            self::Eager => ['tusk.threshold=1', 'tusk.optimize_threshold=1', 'tusk.verify=1'],
            self::Profiled => ['tusk.threshold=2', 'tusk.optimize_threshold=20', 'tusk.verify=1'],
        };
    }

    /** The kind of translation that hot code ends in. */
    public function finalKind(): string
    {
        return $this === self::Live ? 'live' : 'optimized';
    }
}
