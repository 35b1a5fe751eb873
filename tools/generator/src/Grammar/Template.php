<?php

declare(strict_types=1);

namespace Tusk\Generator\Grammar;

/** One alternative of a rule: PHP text with placeholders. */
final class Template
{
    private const PLACEHOLDER = '/(<oneOf:(?:->\w| => |[^>])*>|<[a-z][a-zA-Z]*(?::[\w.]+)?(?:#\d)?>)/';

    /** @var list<string|Placeholder> */
    public readonly array $parts;

    /**
     * @param bool $essential whether every program keeps it, at its stated weight
     * @param ?string $theme without which no program has it
     */
    public function __construct(
        string $text,
        public readonly int $weight,
        public readonly bool $essential,
        public readonly ?string $theme,
    ) {
        $parts = [];
        foreach (preg_split(self::PLACEHOLDER, $text, -1, PREG_SPLIT_DELIM_CAPTURE) as $position => $piece) {
            $parts[] = $position % 2 === 0 ? $piece : self::placeholder($piece);
        }
        $this->parts = array_values(array_filter($parts, static fn ($part): bool => $part !== ''));
    }

    private static function placeholder(string $text): Placeholder
    {
        preg_match('/^<(\w+):?(.*?)(#\d)?>$/', $text, $match);
        return new Placeholder($match[1], $match[2], isset($match[3]) ? $text : null);
    }
}
