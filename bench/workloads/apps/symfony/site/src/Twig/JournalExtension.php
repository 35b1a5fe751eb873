<?php

declare(strict_types=1);

namespace Journal\Twig;

use IntlDateFormatter;
use Journal\Entity\{Author, Section};
use Symfony\Component\String\Slugger\AsciiSlugger;
use Twig\Extension\AbstractExtension;
use Twig\TwigFilter;
use Twig\TwigFunction;

final class JournalExtension extends AbstractExtension
{
    private const WORDS_A_MINUTE = 60;

    private static IntlDateFormatter $days;
    private static AsciiSlugger $slugger;

    public function getFilters(): array
    {
        return [new TwigFilter('day', [$this, 'day']), new TwigFilter('minutes', [$this, 'minutes'])];
    }

    public function getFunctions(): array
    {
        return [new TwigFunction('sections', [Section::class, 'cases']), new TwigFunction('portrait', [$this, 'portrait'])];
    }

    public function day(\DateTimeInterface $date): string
    {
        return (self::$days ??= new IntlDateFormatter(null, IntlDateFormatter::LONG, IntlDateFormatter::NONE))->format($date);
    }

    public function portrait(Author $author): string
    {
        return 'portraits/' . (self::$slugger ??= new AsciiSlugger('en'))->slug($author->displayName)->lower() . '.png';
    }

    public function minutes(string $text): int
    {
        return 1 + intdiv(str_word_count($text), self::WORDS_A_MINUTE);
    }
}
