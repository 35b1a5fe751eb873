<?php

declare(strict_types=1);

namespace Tusk\Generator\Reduce;

/** Shorter forms of one line. Many are not valid PHP; the interpreter sorts those out cheaply. */
final class Simplifications
{
    private const STRING = '\'[^\']*\'|"[^"]*"';
    private const BRACKETS = '([(\[{](?:[^()\[\]{}\'"]++|' . self::STRING . '|(?1))*[)\]}])';
    /** Parentheses, after the name of the function that they call, if any. */
    private const GROUP = '/(?<![\w$>:\\\\])[\w\\\\]*(?=\()(?=' . self::BRACKETS . ')/';
    private const PIECE = '/(?:[^()\[\]{}\'", ]++|' . self::STRING . '|' . self::BRACKETS . ')+/';
    private const ARGUMENTS = '/, (?:[^()\[\]{}\'",;]++|' . self::STRING . '|' . self::BRACKETS . ')+/';
    private const KEYWORDS = '/\b(?:if|elseif|while|for|foreach|switch|match|catch|use|fn|function(?: &?\w+)?) ?$/';

    /** @return list<string> shortest first */
    public static function of(string $line): array
    {
        $forms = [];
        preg_match_all(self::GROUP, $line, $groups, PREG_SET_ORDER | PREG_OFFSET_CAPTURE);
        preg_match_all(self::ARGUMENTS, $line, $lists, PREG_SET_ORDER | PREG_OFFSET_CAPTURE);
        foreach ($groups as [[, $start], [$group, $open]]) {
            if (!preg_match(self::KEYWORDS, substr($line, 0, $open))) {
                foreach (['1', ...self::operands($group)] as $replacement) {
                    $forms[] = substr_replace($line, $replacement, $start, $open - $start + strlen($group));
                }
            }
        }
        foreach ($lists as [[$argument, $start]]) {
            $forms[] = substr_replace($line, '', $start, strlen($argument));
        }
        $forms = array_filter(array_unique($forms), static fn (string $form): bool => strlen($form) < strlen($line));
        usort($forms, static fn (string $a, string $b): int => strlen($a) <=> strlen($b));
        return $forms;
    }

    /** @return list<string> what stands between the operators and commas of a group in parentheses */
    private static function operands(string $group): array
    {
        preg_match_all(self::PIECE, substr($group, 1, -1), $pieces);
        return array_values(preg_grep('/\w/', $pieces[0]));
    }
}
