<?php

declare(strict_types=1);

namespace Tusk\Bench;

/** One contender's process for one workload. */
interface Runner
{
    /** The engine that the process itself reports. */
    public function engine(): string;

    /** @return array{float, string} CPU milliseconds and checksum */
    public function iterate(): array;

    public function stop(): void;
}
