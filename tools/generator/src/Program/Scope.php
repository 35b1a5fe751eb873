<?php

declare(strict_types=1);

namespace Tusk\Generator\Program;

/** What code at one point of a program may use. Each template works on its own copy; the budget is shared. */
final class Scope
{
    /** @var array<string, list<string>> by type */
    public array $readable = [];
    /** @var array<string, list<string>> by type */
    public array $writable = [];
    /** @var list<array{Type, string, bool}> variables of the current template, which only its blocks may see */
    public array $pending = [];
    /** @var list<bool> the constructs that `break` can leave, innermost first: true for a loop, false for a switch */
    public array $breakable = [];

    /** How often this point runs for each call of the routine. */
    public int $repetitions = 1;
    public int $expressionDepth = 0;
    public int $blockDepth = 0;
    public bool $inClass = false;
    public bool $inFunction = false;
    public bool $inGenerator = false;
    public bool $inClosure = false;
    /** In the text for an `include` or an `eval`, which cannot hold another. */
    public bool $inQuotedCode = false;
    /** Arguments are plain variables where there are any, so that odd values reach the callee as they are. */
    public bool $passesVariables = false;
    public ?Type $returns = null;

    public function __construct(public Budget $budget)
    {
    }

    public function declare(Type $type, string $variable, bool $writable = true): void
    {
        $this->readable[$type->value][] = $variable;
        if ($writable) {
            $this->writable[$type->value][] = $variable;
        }
    }

    public function revealPending(): void
    {
        foreach ($this->pending as $declaration) {
            $this->declare(...$declaration);
        }
        $this->pending = [];
    }

    /** Pays for operations at this point, if the budget has room for them. */
    public function afford(int $operations): bool
    {
        if (!$this->budget->allows($operations * $this->repetitions)) {
            return false;
        }
        $this->budget->spent += $operations * $this->repetitions;
        return true;
    }
}
