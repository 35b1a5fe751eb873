<?php

declare(strict_types=1);

namespace Tusk\Generator\Program;

/** Lays out code in which a block, or a nowdoc of code, opens at the end of a line and closes at the start of one. */
final class Indenter
{
    public static function indent(string $code): string
    {
        $text = '';
        $depth = 0;
        foreach (explode("\n", $code) as $line) {
            $line = trim($line);
            if ($line === '') {
                continue;
            }
            $depth = max(0, $depth - (int) self::closes($line));
            $text .= str_repeat('    ', $depth) . $line . "\n";
            $depth += (int) self::opens($line);
        }
        return $text;
    }

    public static function opens(string $line): bool
    {
        return $line[-1] === '{' || str_ends_with($line, "<<<'CODE'") || str_ends_with($line, "<<<'FILE'");
    }

    public static function closes(string $line): bool
    {
        return $line[0] === '}' || str_starts_with($line, 'CODE)') || str_starts_with($line, 'FILE)');
    }
}
