<?php

declare(strict_types=1);

namespace Tusk\Process;

/** What a process may take. Null means no limit. */
final class Limits
{
    /**
     * @param ?float $seconds by the clock, from its start
     * @param ?int $memoryMegabytes private writable memory, of it and of each of its children
     * @param ?int $fileMegabytes the size of any file that it writes, which bounds captured output
     */
    public function __construct(
        public readonly ?float $seconds = 600,
        public readonly ?int $memoryMegabytes = 4096,
        public readonly ?int $addressSpaceMegabytes = null,
        public readonly ?int $fileMegabytes = null,
    ) {
    }

    /** @return list<string> the words that put a command under the kernel's limits */
    public function prefix(): array
    {
        $words = ['prlimit', '--core=0'];
        $caps = ['data' => $this->memoryMegabytes, 'as' => $this->addressSpaceMegabytes];
        foreach (array_filter($caps + ['fsize' => $this->fileMegabytes]) as $resource => $megabytes) {
            $words[] = "--$resource=" . ($megabytes << 20);
        }
        return $words;
    }
}
