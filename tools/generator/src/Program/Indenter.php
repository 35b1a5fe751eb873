<?php

declare(strict_types=1);

namespace Tusk\Generator\Program;

/** Lays out code in which a block opens at the end of a line and closes at the start of one. */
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
            $depth = max(0, $depth - (int) ($line[0] === '}'));
            $text .= str_repeat('    ', $depth) . $line . "\n";
            $depth += (int) ($line[-1] === '{');
        }
        return $text;
    }
}
