<?php

declare(strict_types=1);

namespace Tusk\Generator\Program;

use Tusk\Generator\Grammar\Dice;

/** Names variables, and decides which of them a closure sees. */
final class Variables
{
    /** The grammar pays this much for any call of a closure. */
    public const CLOSURE_COST = 25;

    private int $count = 0;

    public function __construct(private readonly Dice $dice)
    {
    }

    public function fresh(string $prefix): string
    {
        return $prefix . ++$this->count;
    }

    /** @param list<string> $variables */
    public function pick(array $variables): ?string
    {
        return $variables === [] ? null : $this->dice->pick($variables);
    }

    /** @param list<string> $variables */
    public function pickName(array $variables): ?string
    {
        return $variables === [] ? null : substr($this->dice->pick($variables), 1);
    }

    public function introduce(Scope $scope, Type $type, bool $writable): string
    {
        $variable = '$' . $this->fresh($writable ? $type->value : 'i');
        $scope->pending[] = [$type, $variable, $writable];
        return $variable;
    }

    public function parameter(Scope $scope, Type $type): string
    {
        $variable = '$' . $this->fresh($type->value);
        $scope->declare($type, $variable);
        return $variable;
    }

    public function enterArrowFunction(Scope $scope): ?string
    {
        if ($scope->inClosure) {
            return null;
        }
        $this->enterFunction($scope, false);
        $scope->pending = [];
        return '';
    }

    /**
     * @param bool $runsOnce whether it runs once where it stands, and so spends the budget of the code around it
     * @return ?string the `use` clause
     */
    public function enterClosure(Scope $scope, bool $runsOnce): ?string
    {
        if ($scope->inClosure || $scope->budget->statements <= 0) {
            return null;
        }
        $scope->budget->statements--;
        $this->enterFunction($scope, $runsOnce);
        [$readable, $writable] = [$scope->readable, $scope->writable];
        $scope->readable = $scope->writable = [];
        // The last one is the closure's parameter; any others belong to the statement around it.
        $scope->pending = array_slice($scope->pending, -1);
        $captures = [];
        foreach ($readable as $type => $variables) {
            $variable = $this->dice->pick($variables);
            if ($variable === '$this') {
                $scope->declare(Type::Object, $variable, false);
            } elseif ($this->dice->chance(60)) {
                $byReference = in_array($variable, $writable[$type] ?? [], true) && $this->dice->chance(40);
                $captures[] = ($byReference ? '&' : '') . $variable;
                $scope->declare(Type::from($type), $variable);
            }
        }
        return $captures === [] ? '' : ' use (' . implode(', ', $captures) . ')';
    }

    private function enterFunction(Scope $scope, bool $runsOnce): void
    {
        // A closure that could reach a closure variable could call itself for ever.
        unset($scope->readable['closure'], $scope->writable['closure']);
        $scope->breakable = [];
        $scope->inClosure = $scope->inFunction = true;
        $scope->inGenerator = false;
        $scope->returns = Type::Int;
        if (!$runsOnce) {
            $scope->budget = new Budget(self::CLOSURE_COST, 2);
            $scope->repetitions = 1;
        }
    }
}
