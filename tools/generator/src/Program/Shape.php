<?php

declare(strict_types=1);

namespace Tusk\Generator\Program;

use Tusk\Generator\Grammar\Dice;

/** How large a program is, and where its random code stands. Consecutive seeds form a batch of one shape. */
enum Shape: string
{
    case Routines = 'routines';
    case TopLevel = 'top-level';
    case Large = 'large';
    /** Tens of requests with a few rounds each, and classes in files of their own. */
    case Site = 'site';

    public const BATCH_SEEDS = 50;

    /** What every program has in nearly the same words. */
    private const SCAFFOLD = [
        'show', 'describe', 'frames', 'report', 'backtrace', 'restore', 'disturb', 'padding', 'litter',
        'place', 'part', 'brink', 'ignite',
    ];

    /** The periods are primes, so that each shape meets every configuration. */
    public static function ofBatch(int $batch): self
    {
        return match (true) {
            $batch % 67 === 30 => self::Large,
            $batch % 11 === 5 => self::TopLevel,
            $batch % 17 === 3 => self::Site,
            default => self::Routines,
        };
    }

    /** @return list<array{int, int}> the operations and statements that each routine may have, callees first */
    public function routineBudgets(Dice $dice): array
    {
        $some = static fn (int $fewest, int $most, \Closure $budget): array
            => array_map($budget, array_fill(0, $dice->between($fewest, $most), null));
        $leaf = static fn (): array => [30, $dice->pick([0, 0, 1])];
        $middle = static fn (): array => [200, $dice->between(2, 4)];
        return match ($this) {
            self::Routines => [...$some(0, 2, $leaf), [250, $dice->between(1, 4)]],
            self::Site => [...$some(0, 2, $leaf), [150, $dice->between(1, 2)], [150, $dice->between(1, 3)]],
            self::TopLevel => $some(0, 1, $leaf),
            self::Large => [
                ...$some(3, 6, $leaf),
                ...$some(1, 3, $middle),
                ...$some(1, 2, static fn (): array => [2500, $dice->between(6, 14)]),
            ],
        };
    }

    /**
     * @param string $programs what the paths of the programs begin with, and not those of the files that they make
     * @return list<string> for tusk.exclude: compiling the scaffold again and again would take most of the time
     */
    public function interpretedFunctions(string $programs): array
    {
        $scaffold = [...self::SCAFFOLD, ...array_map(static fn (string $name): string => "App\\$name", self::SCAFFOLD)];
        return match ($this) {
            self::Routines, self::Site => [...$scaffold, "{main}@$programs"],
            self::TopLevel => $scaffold,
            self::Large => [],
        };
    }
}
