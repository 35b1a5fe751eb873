<?php

declare(strict_types=1);

namespace Tusk\Generator\Reduce;

use Tusk\Generator\Program\Indenter;

/** Shrinks a program while it keeps failing: drops statements, outermost first, then unwraps blocks and operands. */
final class Reducer
{
    private const CALLED_BY_THE_ENGINE = '/^(offset|getIterator|rewind|valid)/';

    /** @var list<string> */
    private array $lines;
    /** @var array<string, true> hashes of the candidates that did not fail */
    private array $rejected = [];
    private float $deadline;

    /** @param \Closure(string): bool $stillFails */
    public function __construct(private readonly \Closure $stillFails, private readonly float $seconds)
    {
    }

    public function reduce(string $code): string
    {
        $this->deadline = microtime(true) + $this->seconds;
        $this->lines = array_values(array_filter(array_map(trim(...), explode("\n", $code)), strlen(...)));
        $original = $this->lines;
        do {
            $before = $this->lines;
            $this->dropUnusedDeclarations();
            for ($depth = 0; Outline::statements($this->lines, $depth) !== []; $depth++) {
                $this->dropStatements($depth);
                $this->dropUnusedDeclarations();
            }
            for ($depth--; $depth >= 0; $depth--) {
                $this->unwrapBlocks($depth);
            }
            // Simplifying a line takes many runs, so it waits until few lines are left to drop.
            if (count($this->lines) > 0.8 * count($before)) {
                $this->simplifyLines();
            }
        } while ($this->lines !== $before);
        return $this->lines === $original ? $code : self::text($this->lines);
    }

    /** One run at each depth for all the functions, methods and classes whose names occur nowhere else. */
    private function dropUnusedDeclarations(): void
    {
        $uses = array_count_values(preg_split('/\W+/', implode("\n", $this->lines)));
        $isUnused = function (array $statement) use ($uses): bool {
            $line = $this->lines[$statement[0]];
            // A class in a file is named once more, as the file is placed.
            return preg_match('/^place\((\w+)::class/', $line, $name)
                ? $uses[$name[1]] <= 2
                : preg_match('/\b(?:function|class|enum) ([a-zA-Z]\w*)/', $line, $name)
                    && $uses[$name[1]] === 1 && !preg_match(self::CALLED_BY_THE_ENGINE, $name[1]);
        };
        for ($depth = 0; $depth <= 2; $depth++) {
            $unused = array_filter(Outline::statements($this->lines, $depth), $isUnused);
            if ($unused !== [] && $this->accept($this->without($unused))) {
                $this->dropUnusedDeclarations();
                return;
            }
        }
    }

    /** Backwards, since code mostly depends on what precedes it; runs grow while they can be dropped. */
    private function dropStatements(int $depth): void
    {
        $statements = Outline::statements($this->lines, $depth);
        for ($end = count($statements), $length = 1; $end > 0;) {
            $length = min($length, $end);
            if ($this->accept($this->without(array_slice($statements, $end - $length, $length)))) {
                $end -= $length;
                $length *= 2;
            } elseif ($length > 1) {
                $length = intdiv($length, 2);
            } else {
                $end--;
            }
        }
    }

    private function unwrapBlocks(int $depth): void
    {
        foreach (array_reverse(Outline::statements($this->lines, $depth)) as [$first, $last]) {
            foreach (Outline::bodies($this->lines, $first, $last) as $body) {
                $candidate = $this->lines;
                array_splice($candidate, $first, $last - $first + 1, $body);
                if ($this->accept($candidate)) {
                    break;
                }
            }
        }
    }

    private function simplifyLines(): void
    {
        foreach (array_reverse(array_keys($this->lines)) as $number) {
            do {
                $simplified = false;
                foreach (Simplifications::of($this->lines[$number]) as $form) {
                    if ($simplified = $this->accept(array_replace($this->lines, [$number => $form]))) {
                        break;
                    }
                }
            } while ($simplified);
        }
    }

    /**
     * @param array<array{int, int}> $statements
     * @return list<string>
     */
    private function without(array $statements): array
    {
        $lines = $this->lines;
        foreach ($statements as [$first, $last]) {
            $lines = array_diff_key($lines, array_fill($first, $last - $first + 1, true));
        }
        return array_values($lines);
    }

    /** @param list<string> $candidate */
    private function accept(array $candidate): bool
    {
        if (microtime(true) > $this->deadline) {
            return false;
        }
        $text = self::text($candidate);
        if (isset($this->rejected[md5($text)]) || !($this->stillFails)($text)) {
            $this->rejected[md5($text)] = true;
            return false;
        }
        $this->lines = $candidate;
        return true;
    }

    /** @param list<string> $lines */
    private static function text(array $lines): string
    {
        return Indenter::indent(implode("\n", $lines));
    }
}
