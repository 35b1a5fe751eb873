<?php

declare(strict_types=1);

namespace Tusk\Tests\Corpus;

/** An application or a test suite. Every run starts from the same files, at the same path. */
interface Program
{
    /** @return list<string> the Debian packages that must be installed */
    public function packages(): array;

    /** @return list<string> the PHP extensions that it cannot run without */
    public function extensions(): array;

    /** Whether a run's seed changes what it does. */
    public function isShuffled(): bool;

    /** @param string $directory is empty, and the program's own until its last run */
    public function prepare(string $directory): void;

    public function run(Php $php, int $seed): Transcript;
}
