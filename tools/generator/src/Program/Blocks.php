<?php

declare(strict_types=1);

namespace Tusk\Generator\Program;

use Tusk\Generator\Grammar\Dice;

/** Statement lists, and the ways into and out of them. */
final class Blocks
{
    private const MAX_DEPTH = 4;
    private const CHEAPEST_BODY = 12;

    public function __construct(private readonly Expander $expander, private readonly Dice $dice)
    {
    }

    /** @param list<bool> $breakable see Scope */
    public function block(Scope $scope, array $breakable, int $mostStatements = 3): string
    {
        $scope->revealPending();
        $inner = clone $scope;
        $inner->breakable = $breakable;
        $inner->blockDepth++;
        $inner->expressionDepth = 0;
        return $this->statements($inner, $this->dice->between(1, $mostStatements));
    }

    /** Statements for an `include` or an `eval`: they share the variables, but no jump leads out of them. */
    public function quoted(Scope $scope): ?string
    {
        if ($scope->inQuotedCode) {
            return null;
        }
        $inner = clone $scope;
        $inner->inQuotedCode = true;
        $inner->inFunction = $inner->inGenerator = false;
        $inner->returns = null;
        return $this->block($inner, [], 2);
    }

    public function statements(Scope $scope, int $count): string
    {
        $statements = [];
        do {
            $scope->budget->statements--;
            $scope->budget->spent += 2 * $scope->repetitions;
            $statements[] = $this->expander->rule('statement', $scope);
        } while (--$count > 0 && $scope->budget->statements > 0);
        return implode("\n", $statements);
    }

    public function canNest(Scope $scope): bool
    {
        return $scope->blockDepth < self::MAX_DEPTH && $scope->budget->statements > 0;
    }

    public function times(Scope $scope): ?string
    {
        $times = $this->dice->pick([2, 3, 4, 5, 6, 8, 12, 35]);
        return $this->repeat($scope, $times) ? (string) $times : null;
    }

    public function repeat(Scope $scope, int $times): bool
    {
        $scope->repetitions *= $times;
        return $scope->budget->allows($scope->repetitions * self::CHEAPEST_BODY);
    }

    public function jump(Scope $scope): ?string
    {
        if ($scope->breakable === []) {
            return null;
        }
        $level = $this->dice->between(1, count($scope->breakable));
        $keyword = $scope->breakable[$level - 1] && $this->dice->chance(60) ? 'continue' : 'break';
        return $level === 1 ? $keyword : "$keyword $level";
    }

    public function return(Scope $scope): ?string
    {
        if ($scope->returns === null) {
            return null;
        }
        return 'return ' . $this->expander->require("stored:{$scope->returns->value}", $scope) . ';';
    }
}
