<?php

declare(strict_types=1);

namespace Tusk\Generator\Grammar;

use Tusk\Generator\Program\Type;

/** The rules of grammar/*.txt, whose format docs/testing.md describes. */
final class Grammar
{
    /** @param array<string, list<Template>> $rules */
    private function __construct(public readonly array $rules)
    {
    }

    public static function load(): self
    {
        $rules = [];
        foreach (glob(dirname(__DIR__, 2) . '/grammar/*.txt') as $file) {
            $text = preg_replace('/^(#.*)?\n/m', '', file_get_contents($file));
            foreach (preg_split('/^== /m', $text, -1, PREG_SPLIT_NO_EMPTY) as $section) {
                [$header, $body] = explode("\n", $section, 2);
                foreach (self::names($header) as $name) {
                    $rules[$name] = [...$rules[$name] ?? [], ...self::templates($body, explode(':', $name)[1] ?? '')];
                }
            }
        }
        return new self($rules);
    }

    /** @return list<string> */
    private static function names(string $header): array
    {
        if (!str_ends_with($header, ':T')) {
            return explode(' ', $header);
        }
        return array_map(static fn (Type $type): string => substr($header, 0, -1) . $type->value, Type::cases());
    }

    /** @return list<Template> */
    private static function templates(string $body, string $type): array
    {
        preg_match_all('/^(\d+)(!?) (.*(?:\n .*)*)/m', $body, $alternatives, PREG_SET_ORDER);
        $templates = [];
        foreach ($alternatives as [, $weight, $essential, $text]) {
            $text = preg_replace(['/(?<=[<:])T(?=[>#])/', '/\n +/'], [$type, "\n"], $text);
            $templates[] = new Template($text, (int) $weight, $essential !== '');
        }
        return $templates;
    }
}
