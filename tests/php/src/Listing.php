<?php

declare(strict_types=1);

namespace Tusk\Tests;

/** Turns what `tusk.dump=ir` prints into a text that is short, and the same in every run. */
final class Listing
{
    private const SHORTENINGS = [
        // Cold blocks, and what only the optimiser or an exit reads.
        '~^b\d+.* cold.*:\n(  .*\n)*~m' => '',
        '~ (weight|origin|reads|writes|power)\([^)]*\)| protectsNothing| anchored~' => '',
        '~ state\(.*\)~' => '',
        // An offset tells a slot or property apart, and otherwise only the field, which has a name.
        '~ imm\((\d+)\)  ; (Local|VisibleLocal|Temporary|Property)$~m' => ' $2+$1',
        '~ imm\([^)]*\)~' => '',
        '~  ; ~' => ' ',
        '~0x[0-9a-f]{8,12}\b~' => '@',
    ];

    /** Of the last translation of the function, or empty. */
    public static function of(string $function, string $dump): string
    {
        $name = preg_quote($function, '~');
        preg_match_all("~^--- optimized (?:\\S*[:\\\\])?$name at .*\n((?:(?!--- ).*\n)*)~m", $dump, $matches);
        $text = preg_replace(array_keys(self::SHORTENINGS), self::SHORTENINGS, (string) end($matches[1]));
        return rtrim(self::renumbered('b', self::renumbered('v', $text)));
    }

    private static function renumbered(string $prefix, string $text): string
    {
        $numbers = [];
        return preg_replace_callback("~\\b$prefix\\d+\\b~", function (array $name) use (&$numbers, $prefix): string {
            return $prefix . ($numbers[$name[0]] ??= count($numbers));
        }, $text);
    }
}
