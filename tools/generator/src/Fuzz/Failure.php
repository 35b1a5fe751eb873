<?php

declare(strict_types=1);

namespace Tusk\Generator\Fuzz;

/** A program on which the subject went wrong. */
final class Failure
{
    public function __construct(
        public readonly string $name,
        public readonly string $code,
        public readonly Fault $fault,
        public readonly string $explanation,
    ) {
    }
}
