<?php

declare(strict_types=1);

namespace Tusk\Generator\Grammar;

use Tusk\Generator\Program\Type;

/** The rules of grammar/, whose format docs/testing.md describes. */
final class Grammar
{
    /**
     * @param array<string, list<Template>> $rules
     * @param list<string> $themes
     */
    private function __construct(public readonly array $rules, public readonly array $themes)
    {
    }

    public static function load(): self
    {
        $directory = dirname(__DIR__, 2) . '/grammar';
        $rules = $common = self::read(glob("$directory/*.txt"), static fn (): ?string => null);
        $themes = [];
        foreach (glob("$directory/themes/*.txt") as $file) {
            $themes[] = $theme = basename($file, '.txt');
            // What a theme adds to a common rule is for its own programs; rules of its own are for whoever names them.
            $themeOf = static fn (string $rule): ?string => isset($common[$rule]) ? $theme : null;
            $rules = array_merge_recursive($rules, self::read([$file], $themeOf));
        }
        return new self($rules, $themes);
    }

    /**
     * @param list<string> $files
     * @param \Closure(string): ?string $themeOf
     * @return array<string, list<Template>>
     */
    private static function read(array $files, \Closure $themeOf): array
    {
        $rules = [];
        foreach ($files as $file) {
            $text = preg_replace('/^(#.*)?\n/m', '', file_get_contents($file));
            foreach (preg_split('/^== /m', $text, -1, PREG_SPLIT_NO_EMPTY) as $section) {
                [$header, $body] = explode("\n", $section, 2);
                foreach (self::names($header) as $name) {
                    $templates = self::templates($body, explode(':', $name)[1] ?? '', $themeOf($name));
                    $rules[$name] = [...$rules[$name] ?? [], ...$templates];
                }
            }
        }
        return $rules;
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
    private static function templates(string $body, string $type, ?string $theme): array
    {
        preg_match_all('/^(\d+)(!?) (.*(?:\n .*)*)/m', $body, $alternatives, PREG_SET_ORDER);
        $templates = [];
        foreach ($alternatives as [, $weight, $essential, $text]) {
            $text = preg_replace(['/(?<=[<:])T(?=[>#])/', '/\n +/'], [$type, "\n"], $text);
            $templates[] = new Template($text, (int) $weight, $essential !== '', $theme);
        }
        return $templates;
    }
}
