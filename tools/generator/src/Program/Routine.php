<?php

declare(strict_types=1);

namespace Tusk\Generator\Program;

/** A generated function, or a method with all its overrides. It calls only earlier routines, so calls end. */
final class Routine
{
    /** Operations of its dearest implementation. */
    public int $cost = 0;
    public bool $called = false;

    /** @param list<Parameter> $parameters */
    public function __construct(
        public readonly string $name,
        public readonly RoutineKind $kind,
        public readonly array $parameters,
        public readonly Type $returns,
        public readonly string $returnDeclaration,
        public readonly bool $isGenerator,
    ) {
    }

    /** @param string $result a type, `generator` or `any` */
    public function yields(string $result): bool
    {
        return $this->isGenerator ? $result === 'generator' : $result === 'any' || $result === $this->returns->value;
    }

    public function takesReferences(): bool
    {
        return array_filter($this->parameters, static fn (Parameter $each): bool => $each->byReference) !== [];
    }

    public function mapsIntToInt(): bool
    {
        return $this->yields('int') && count($this->parameters) === 1 && !$this->takesReferences()
            && $this->parameters[0]->type === Type::Int;
    }

    public function header(): string
    {
        $modifiers = match ($this->kind) {
            RoutineKind::Function => '',
            RoutineKind::Method => 'public ',
            RoutineKind::StaticMethod => 'public static ',
        };
        $parameters = array_map(static fn (Parameter $each): string => $each->source(), $this->parameters);
        return "{$modifiers}function $this->name(" . implode(', ', $parameters) . ')'
            . ($this->returnDeclaration === '' ? '' : ": $this->returnDeclaration");
    }
}
