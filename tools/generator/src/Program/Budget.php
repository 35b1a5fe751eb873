<?php

declare(strict_types=1);

namespace Tusk\Generator\Program;

/** Bounds one routine: the operations that a call executes, roughly, and the statements that it has. */
final class Budget
{
    public int $spent = 0;

    public function __construct(private readonly int $operations, public int $statements)
    {
    }

    public function allows(int $operations): bool
    {
        return $this->spent + $operations <= $this->operations;
    }
}
