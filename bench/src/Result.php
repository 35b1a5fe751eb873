<?php

declare(strict_types=1);

namespace Tusk\Bench;

/** What one workload cost each contender. Figures that need the baseline are null if it failed. */
interface Result extends \JsonSerializable
{
    public function cost(string $label): ?float;

    public function ratio(string $label, string $other): ?float;

    public function baselineFailure(): ?string;
}
