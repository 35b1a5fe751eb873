<?php

declare(strict_types=1);

namespace Tusk\Generator\Reduce;

use Tusk\Generator\Program\Indenter;

/** The statements of a program in which a block opens at the end of a line and closes at the start of one. */
final class Outline
{
    /**
     * @param list<string> $lines without indentation
     * @return list<array{int, int}> first and last line of each statement at that depth
     */
    public static function statements(array $lines, int $wantedDepth): array
    {
        $statements = [];
        $depth = 0;
        $start = null;
        foreach ($lines as $number => $line) {
            $closes = Indenter::closes($line);
            $depth -= (int) $closes;
            if ($depth === $wantedDepth && !$closes && $line !== '{' && !str_starts_with($line, '<?php')) {
                $start = $number;
            }
            $depth += (int) Indenter::opens($line);
            if ($depth === $wantedDepth && $start !== null && ($lines[$number + 1] ?? '') !== '{') {
                $statements[] = [$start, $number];
                $start = null;
            }
        }
        return $statements;
    }

    /**
     * @param list<string> $lines
     * @return list<list<string>> the body of each block of the statement: the arms of an `if` or a `try`
     */
    public static function bodies(array $lines, int $first, int $last): array
    {
        $bodies = [];
        $depth = 0;
        for ($number = $first; $number <= $last; $number++) {
            $line = $lines[$number];
            $depth -= (int) Indenter::closes($line);
            if ($depth > 0) {
                $bodies[count($bodies) - 1][] = $line;
            } elseif (Indenter::opens($line)) {
                $bodies[] = [];
            }
            $depth += (int) Indenter::opens($line);
        }
        return $bodies;
    }
}
