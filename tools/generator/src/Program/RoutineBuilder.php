<?php

declare(strict_types=1);

namespace Tusk\Generator\Program;

use Tusk\Generator\Grammar\Dice;

/** Writes functions and methods. */
final class RoutineBuilder
{
    /** @var list<string> */
    public array $functions = [];
    private bool $owesHazard = false;

    public function __construct(
        private readonly Expander $expander,
        private readonly Dice $dice,
        private readonly int $typedPercent,
    ) {
    }

    /**
     * @param int $statements 0 for a lone `return`, the kind of callee that gets inlined
     * @param bool $withHazard whether it must have a statement of the program's themes
     */
    public function add(int $operations, int $statements, bool $withHazard): void
    {
        $this->owesHazard = $withHazard;
        $routine = $this->signature($statements);
        if ($routine->kind === RoutineKind::Function) {
            $this->functions[] = $this->implement($routine, new Budget($operations, $statements));
        } else {
            $overriding = array_filter(['Counting', 'Right', 'Leaf'], fn (): bool => $this->dice->chance(15));
            foreach (['Base', ...$overriding] as $class) {
                $callsParent = in_array($class, ['Right', 'Leaf'], true) && $this->dice->chance(50);
                $budget = new Budget($operations, $class === 'Base' ? $statements : min($statements, 2));
                $this->expander->members[$class] ??= '';
                $this->expander->members[$class] .= $this->implement($routine, $budget, $callsParent) . "\n";
            }
        }
        $this->expander->calls->routines[] = $routine;
    }

    private function signature(int $statements): Routine
    {
        $kind = $this->dice->pick([RoutineKind::Function, RoutineKind::Function, ...RoutineKind::cases()]);
        $isGenerator = $statements > 0 && $this->dice->chance(15);
        $returns = $isGenerator ? Type::Int : $this->dice->pick(Type::COMMON);
        // A returned closure could be passed to its own maker, whose callees it may call.
        $returns = $returns === Type::Closure ? Type::Int : $returns;
        return new Routine(
            $this->expander->variables->fresh($kind === RoutineKind::Function ? 'f' : 'm'),
            $kind,
            $this->parameters($statements === 0 ? $this->dice->between(1, 2) : $this->dice->between(1, 4)),
            $returns,
            $isGenerator ? '' : $this->declaration($returns),
            $isGenerator,
        );
    }

    /** @return list<Parameter> */
    private function parameters(int $count): array
    {
        $parameters = [];
        for ($position = 0; $position < $count; $position++) {
            $type = $position === 0 && $this->dice->chance(50) ? Type::Int : $this->dice->pick(Type::COMMON);
            $name = $this->expander->variables->fresh($type->value);
            $byReference = $type !== Type::Closure && $this->dice->chance(10);
            $optional = $position === $count - 1 && $type->hasConstantLiterals() && $this->dice->chance(25);
            $default = $optional ? $this->literal($type) : null;
            $parameters[] = new Parameter($name, $type, $this->declaration($type), $byReference, $default);
        }
        if ($this->dice->chance(8)) {
            $name = $this->expander->variables->fresh('rest');
            $parameters[] = new Parameter($name, Type::List, $this->declaration(Type::Int), variadic: true);
        }
        return $parameters;
    }

    private function declaration(Type $type): string
    {
        return $this->dice->chance($this->typedPercent) ? $this->dice->pick($type->declarations()) : '';
    }

    private function literal(Type $type): string
    {
        return $this->expander->require("literal:$type->value", new Scope(new Budget(20, 0)));
    }

    private function implement(Routine $routine, Budget $budget, bool $callsParent = false): string
    {
        $scope = $this->scope($routine, $budget);
        $lines = [$routine->header() . ' {'];
        if ($callsParent) {
            $lines[] = "parent::$routine->name(" . self::forwardedArguments($routine) . ');';
            $budget->spent += $routine->cost;
        }
        if ($budget->statements > 0) {
            array_push($lines, ...$this->body($scope));
        }
        $lines[] = $this->expander->blocks->return($scope);
        $routine->cost = max($routine->cost, $budget->spent + 4);
        return implode("\n", $lines) . "\n}";
    }

    private static function forwardedArguments(Routine $routine): string
    {
        $forward = static fn (Parameter $each): string => ($each->variadic ? '...$' : '$') . $each->name;
        return implode(', ', array_map($forward, $routine->parameters));
    }

    private function scope(Routine $routine, Budget $budget): Scope
    {
        $scope = new Scope($budget);
        $scope->inFunction = true;
        $scope->inGenerator = $routine->isGenerator;
        $scope->inClass = $routine->kind === RoutineKind::Method;
        $scope->returns = $routine->returns;
        if ($scope->inClass) {
            $scope->declare(Type::Object, '$this', false);
        }
        foreach ($routine->parameters as $parameter) {
            $scope->declare($parameter->type, "\$$parameter->name");
        }
        return $scope;
    }

    /** @return list<string> */
    private function body(Scope $scope): array
    {
        $statements = $scope->budget->statements;
        $lines = [];
        for ($left = min($statements, $this->dice->between(1, 5)); $left > 0; $left--) {
            $lines[] = $this->local($scope, $this->dice->pick(Type::COMMON));
        }
        if ($this->owesHazard) {
            $this->owesHazard = false;
            $scope->budget->statements--;
            $lines[] = $this->expander->rule('hazard', $scope) ?? '';
            $statements = max(1, $statements - 1);
        }
        $loops = $statements > 4 || ($statements > 1 && $this->dice->chance(40));
        $loop = $loops ? $this->expander->rule('loopStatement', $scope) : null;
        $rest = $this->expander->blocks->statements($scope, intdiv($statements + 1, 2));
        array_push($lines, ...$this->dice->chance(50) ? [$loop ?? '', $rest] : [$rest, $loop ?? '']);
        if ($scope->inGenerator) {
            $lines[] = $this->expander->require('yield', $scope);
        }
        // Without this, a wrong value in most locals would go unseen; with it, no local is ever dead.
        if ($statements > 1 && $this->dice->chance(75)) {
            $shown = array_diff_key($scope->writable, ['closure' => true]);
            $lines[] = 'show(' . implode(', ', ['__LINE__', ...array_merge(...array_values($shown))]) . ');';
            $scope->budget->spent += 60;
        }
        return $lines;
    }

    private function local(Scope $scope, Type $type): string
    {
        $global = ProgramBuilder::globalOf($type);
        $variable = '$' . $this->expander->variables->fresh($type->value);
        if ($global !== null && !in_array($global, $scope->readable[$type->value] ?? []) && $this->dice->chance(12)) {
            $variable = $global;
            $line = "global $global;";
        } elseif ($type->hasConstantLiterals() && $this->dice->chance(8)) {
            $line = "static $variable = " . $this->literal($type) . ';';
        } else {
            $line = "$variable = " . $this->expander->require("stored:$type->value", $scope) . ';';
        }
        $scope->declare($type, $variable);
        return $line;
    }
}
