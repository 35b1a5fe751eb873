<?php

declare(strict_types=1);

namespace Tusk\Generator\Program;

use Tusk\Generator\Grammar\Dice;

/** Calls of the routines generated so far, in each way that PHP offers. */
final class Calls
{
    private const MAX_NESTING = 3;

    /** @var list<Routine> */
    public array $routines = [];
    private int $nesting = 0;

    public function __construct(private readonly Expander $expander, private readonly Dice $dice)
    {
    }

    /** @param string $result a type, `generator` or `any` */
    public function returning(string $result, Scope $scope): ?string
    {
        $fitting = array_values(array_filter(
            $this->routines,
            static fn (Routine $each): bool => $each->yields($result)
                && $scope->budget->allows($each->cost * $scope->repetitions),
        ));
        return $fitting === [] || $this->nesting >= self::MAX_NESTING
            ? null
            : $this->of($this->dice->pick($fitting), $scope);
    }

    public function of(Routine $routine, Scope $scope): ?string
    {
        $scope = clone $scope;
        $scope->budget->spent += $routine->cost * $scope->repetitions;
        $scope->expressionDepth++;
        $this->nesting++;
        $arguments = $this->arguments($routine, $scope);
        $call = $arguments === null ? null : $this->invocation($routine, implode(', ', $arguments), $scope);
        $this->nesting--;
        $routine->called = $routine->called || $call !== null;
        return $call;
    }

    /** A routine as a closure from int to int. */
    public function callable(Scope $scope): ?string
    {
        $fitting = array_values(array_filter(
            $this->routines,
            static fn (Routine $each): bool => $each->mapsIntToInt() && $each->cost <= Variables::CLOSURE_COST,
        ));
        return $fitting === [] ? null : $this->target($this->dice->pick($fitting), $scope) . '(...)';
    }

    private function invocation(Routine $routine, string $arguments, Scope $scope): string
    {
        if ($this->dice->chance(88)) {
            return $this->target($routine, $scope) . "($arguments)";
        }
        $callable = match ($routine->kind) {
            RoutineKind::Function => "(__NAMESPACE__ . '\\$routine->name')",
            RoutineKind::Method => '[' . $this->expander->require('leaf:object', $scope) . ", '$routine->name']",
            RoutineKind::StaticMethod => "[Left::class, '$routine->name']",
        };
        return $routine->takesReferences() || $this->dice->chance(50)
            ? "identity($callable)($arguments)"
            : "call_user_func($callable, $arguments)";
    }

    private function target(Routine $routine, Scope $scope): string
    {
        $classes = ['Base', 'Left', 'Right', ...$scope->inClass ? ['self', 'static', 'static', '$this'] : []];
        return match ($routine->kind) {
            RoutineKind::Function => '',
            RoutineKind::Method => $this->expander->require('leaf:object', $scope) . '->',
            RoutineKind::StaticMethod => $this->dice->pick($classes) . '::',
        } . $routine->name;
    }

    /** @return ?list<string> */
    private function arguments(Routine $routine, Scope $scope): ?array
    {
        $positional = $named = [];
        $naming = false;
        foreach ($routine->parameters as $parameter) {
            if ($parameter->variadic) {
                return $naming ? [...$positional, ...$named] : [...$positional, ...$this->rest($scope)];
            }
            if ($parameter->default !== null && $this->dice->chance(50)) {
                $naming = true;
                continue;
            }
            $rule = match (true) {
                $parameter->byReference => 'place',
                $scope->passesVariables && $parameter->type !== Type::Closure => 'argument',
                default => 'stored',
            };
            $value = $this->expander->rule("$rule:{$parameter->type->value}", $scope);
            if ($value === null) {
                return null;
            }
            $naming = $naming || $this->dice->chance(5);
            if ($naming) {
                array_unshift($named, "$parameter->name: $value");
            } else {
                $positional[] = $value;
            }
        }
        return [...$positional, ...!$naming && $this->dice->chance(5) ? $this->rest($scope) : $named];
    }

    /** @return list<string> */
    private function rest(Scope $scope): array
    {
        return $this->dice->chance(30)
            ? ['...' . $this->expander->require('leaf:list', $scope)]
            : array_map(fn (): string => $this->expander->require('leaf:int', $scope), range(1, 4));
    }
}
