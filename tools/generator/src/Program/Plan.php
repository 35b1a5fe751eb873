<?php

declare(strict_types=1);

namespace Tusk\Generator\Program;

use Tusk\Generator\Grammar\Dice;

/** What is settled about a program before any of it is written. */
final class Plan
{
    private const THEME_COUNTS = [0, 0, 1, 1, 1, 1, 1, 2];
    private const THEME_OF_SITES = 'autoloading';

    /**
     * @param string $php the name of the PHP whose features it may use
     * @param list<string> $themes
     */
    private function __construct(
        public readonly int $seed,
        public readonly Shape $shape,
        public readonly string $php,
        public readonly array $themes,
    ) {
    }

    /** @param non-empty-list<string> $offered themes; a lone one is always taken */
    public static function draw(int $seed, Shape $shape, string $php, array $offered): self
    {
        if (count($offered) === 1) {
            return new self($seed, $shape, $php, $offered);
        }
        $dice = new Dice(~$seed);
        $themes = $shape === Shape::Site && $dice->chance(50) ? [self::THEME_OF_SITES] : [];
        for ($left = $dice->pick(self::THEME_COUNTS) - count($themes); $left > 0; $left--) {
            $themes[] = $dice->pick($offered);
        }
        return new self($seed, $shape, $php, array_values(array_unique($themes)));
    }
}
