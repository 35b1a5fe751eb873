<?php

declare(strict_types=1);

namespace Tusk\Generator\Fuzz;

/** What one run of a program did. */
final class Outcome
{
    /** @param string $diagnosis how the process ended, if it crashed, and what it wrote to its standard error */
    public function __construct(
        public readonly string $output,
        public readonly ?Fault $fault = null,
        public readonly string $diagnosis = '',
    ) {
    }

    public function faultAgainst(self $reference): ?Fault
    {
        return $this->fault ?? ($this->output === $reference->output ? null : Fault::Difference);
    }

    public function explainAgainst(self $reference): string
    {
        if ($this->fault !== null) {
            return $this->diagnosis;
        }
        $common = strspn($this->output ^ $reference->output, "\0");
        $start = strrpos("\n" . substr($this->output, 0, $common), "\n");
        $line = static fn (string $output): string
            => addcslashes(substr(explode("\n", substr($output, $start), 2)[0], 0, 300), "\0..\37\177..\377");
        return 'output line ' . substr_count($this->output, "\n", 0, $start) + 1
            . "\nexpected: {$line($reference->output)}\nactual:   {$line($this->output)}";
    }
}
