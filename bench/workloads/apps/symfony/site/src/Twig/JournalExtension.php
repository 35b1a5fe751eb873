<?php

declare(strict_types=1);

namespace Journal\Twig;

use IntlDateFormatter;
use Journal\Entity\Section;
use Twig\Extension\AbstractExtension;
use Twig\TwigFilter;
use Twig\TwigFunction;

final class JournalExtension extends AbstractExtension
{
    private const WORDS_A_MINUTE = 60;

    private static IntlDateFormatter $days;

    public function getFilters(): array
    {
        return [new TwigFilter('day', [$this, 'day']), new TwigFilter('minutes', [$this, 'minutes'])];
    }

    public function getFunctions(): array
    {
        return [new TwigFunction('sections', [Section::class, 'cases'])];
    }

    public function day(\DateTimeInterface $date): string
    {
        return (self::$days ??= new IntlDateFormatter(null, IntlDateFormatter::LONG, IntlDateFormatter::NONE))->format($date);
    }

    public function minutes(string $text): int
    {
        return 1 + intdiv(str_word_count($text), self::WORDS_A_MINUTE);
    }
}
