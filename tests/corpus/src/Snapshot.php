<?php

declare(strict_types=1);

namespace Tusk\Tests\Corpus;

use Tusk\Process\Process;

/** A directory as it was at one moment, with its files' times. */
final class Snapshot
{
    /** @param string $copy where to keep it; must not exist yet */
    public function __construct(private readonly string $directory, private readonly string $copy)
    {
        Process::outputOf(['cp', '-a', $directory, $copy]);
    }

    public function restore(): void
    {
        Process::outputOf(['rm', '-rf', $this->directory]);
        Process::outputOf(['cp', '-a', $this->copy, $this->directory]);
    }
}
