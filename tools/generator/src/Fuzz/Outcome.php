<?php

declare(strict_types=1);

namespace Tusk\Generator\Fuzz;

use Tusk\Generator\Program\ProgramBuilder;

/** What one run of a program did. */
final class Outcome
{
    /** Equal values may take blocks of other sizes, so a program that keeps some grows by other amounts. */
    private const GROWTH_TOLERANCE = 1.5;

    /** Without the lines about memory, whose figures may differ. */
    public readonly string $output;
    private readonly int $growth;

    /** @param string $diagnosis how the process ended, if it crashed, and what it wrote to its standard error */
    public function __construct(
        string $output,
        public readonly ?Fault $fault = null,
        public readonly string $diagnosis = '',
    ) {
        preg_match_all('/^' . ProgramBuilder::GROWTH_LABEL . '(\d+)\n/m', $output, $lines);
        $this->growth = (int) array_sum($lines[1]);
        $this->output = str_replace($lines[0], '', $output);
    }

    public function faultAgainst(self $reference): ?Fault
    {
        return $this->fault ?? match (true) {
            $this->output !== $reference->output => Fault::Difference,
            $this->growth > $reference->growth * self::GROWTH_TOLERANCE => Fault::Leak,
            default => null,
        };
    }

    public function explainAgainst(self $reference): string
    {
        if ($this->fault !== null) {
            return $this->diagnosis;
        }
        if ($this->output === $reference->output) {
            return "each pass kept $this->growth more bytes; on the interpreter, $reference->growth";
        }
        $number = $this->firstLineUnlike($reference);
        $line = static fn (string $output): string
            => addcslashes(substr(explode("\n", $output)[$number - 1], 0, 300), "\0..\37\177..\377");
        return "output line $number\nexpected: {$line($reference->output)}\nactual:   {$line($this->output)}";
    }

    public function firstLineUnlike(self $other): ?int
    {
        $common = strspn($this->output ^ $other->output, "\0");
        return $this->output === $other->output ? null : 1 + substr_count($this->output, "\n", 0, $common);
    }

    public function line(int $number): ?string
    {
        return explode("\n", $this->output, $number + 1)[$number - 1] ?? null;
    }
}
