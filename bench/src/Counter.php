<?php

declare(strict_types=1);

namespace Tusk\Bench;

/** A tool of tools/counter, under which a process's clock shows how many instructions it has executed. */
interface Counter
{
    public const PACKAGES = ['valgrind', 'gcc', 'pkgconf'];
    /** About what a processor does, so that whatever watches the clock sees nothing unusual. */
    public const INSTRUCTIONS_PER_NANOSECOND = 6;

    /** @return list<string> the words to put before a command */
    public function prefix(): array;
}
