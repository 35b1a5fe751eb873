<?php

declare(strict_types=1);

namespace Tusk\Generator\Program;

use Tusk\Generator\Grammar\Dice;
use Tusk\Generator\Grammar\Placeholder;
use Tusk\Generator\Grammar\Swarm;
use Tusk\Generator\Grammar\Template;
use Tusk\Paths\Builds;

/** Turns rules into PHP text. Null means that something does not fit the scope, and another alternative is tried. */
final class Expander
{
    private const ATTEMPTS = 12;
    private const CAST = '/^(\((int|float|string|bool|array|object)\)|@)/';

    public readonly Variables $variables;
    public readonly Calls $calls;
    public readonly Blocks $blocks;

    /** @var array<string, string> generated methods by class */
    public array $members = [];
    /** @var array<string, string> one for each type, as a subclass must repeat its parent's */
    private array $propertyDeclarations = [];
    private readonly int $expressionDepth;

    public function __construct(
        private readonly Swarm $swarm,
        private readonly Dice $dice,
        private readonly Schedule $schedule,
        private readonly Plan $plan,
    ) {
        $this->variables = new Variables($dice);
        $this->calls = new Calls($this, $dice);
        $this->blocks = new Blocks($this, $dice);
        $this->expressionDepth = $dice->pick([1, 1, 2, 2, 3]);
    }

    /** For a rule that has an alternative for every scope. */
    public function require(string $rule, Scope $scope): string
    {
        for ($attempt = 0; $attempt < 1000; $attempt++) {
            $text = $this->rule($rule, $scope);
            if ($text !== null) {
                return $text;
            }
            // The budget is only an estimate, and this code has to exist.
            $scope = clone $scope;
            $scope->budget = new Budget(20 * $scope->repetitions, 0);
        }
        throw new \LogicException("no alternative of $rule fits");
    }

    public function rule(string $rule, Scope $scope): ?string
    {
        for ($attempt = 0; $attempt < self::ATTEMPTS; $attempt++) {
            $text = $this->template($this->swarm->draw($rule), clone $scope);
            if ($text !== null) {
                return $text;
            }
        }
        return null;
    }

    private function template(Template $template, Scope $scope): ?string
    {
        $spent = ($budget = $scope->budget)->spent;
        $text = '';
        $bound = [];
        foreach ($template->parts as $part) {
            if (is_string($part)) {
                $piece = $part;
            } elseif ($part->binding === null) {
                $piece = $this->placeholder($part, $scope);
            } else {
                $piece = $bound[$part->binding] ??= $this->placeholder($part, $scope);
            }
            if ($piece === null) {
                $budget->spent = $spent;
                return null;
            }
            $text .= $piece;
        }
        return $text;
    }

    private function placeholder(Placeholder $placeholder, Scope $scope): ?string
    {
        $argument = $placeholder->argument;
        return match ($placeholder->name) {
            'int', 'float', 'string', 'bool', 'list', 'record', 'grid', 'object', 'suit', 'closure', 'mixed'
                => $this->value($placeholder->name, $scope),
            'oneOf' => $this->dice->pick(explode('|', $argument)),
            'text' => $argument,
            'late' => $this->late($scope),
            'typed' => $this->propertyDeclarations[$argument] ??= $this->propertyDeclaration(Type::from($argument)),
            'members' => $this->members[$argument] ?? '',

            'read' => $this->variables->pick($scope->readable[$argument] ?? []),
            'var' => $this->variables->pick($scope->writable[$argument] ?? []),
            'name' => $this->variables->pickName($scope->writable[$argument] ?? []),
            'new' => $this->variables->introduce($scope, Type::from($argument), true),
            'counter' => $this->variables->introduce($scope, Type::Int, false),
            'parameter' => $this->variables->parameter($scope, Type::from($argument)),
            'temp' => '$' . $this->variables->fresh('t'),
            'label' => $this->variables->fresh('again'),
            'arrowFunction' => $this->variables->enterArrowFunction($scope),
            'captures' => $this->variables->enterClosure($scope, $argument === 'shared'),

            'call' => $this->calls->returning($argument, $scope),
            'callable' => $this->calls->callable($scope),

            'block' => $this->blocks->block($scope, $scope->breakable),
            'loop' => $this->blocks->block($scope, [true, ...$scope->breakable]),
            'case' => $this->blocks->block($scope, [false, ...$scope->breakable], 1),
            'finally' => $this->blocks->block($scope, [], 1),
            'quoted' => $this->blocks->quoted($scope),
            'times' => $this->blocks->times($scope),
            'repeat' => $this->blocks->repeat($scope, (int) $argument) ? '' : null,
            'jump' => $this->blocks->jump($scope),
            'return' => $this->blocks->return($scope),

            'nested' => $this->blocks->canNest($scope) ? '' : null,
            'cost' => $scope->afford((int) $argument) ? '' : null,
            'inClass' => $scope->inClass ? '' : null,
            'inFunction' => $scope->inFunction ? '' : null,
            'inGenerator' => $scope->inGenerator ? '' : null,
            'unquoted' => $scope->inQuotedCode ? null : '',
            'themed' => $this->plan->themes === [] ? null : '',
            'since' => Builds::isAtLeast($this->plan->php, $argument) ? '' : null,
            'before' => Builds::isAtLeast($this->plan->php, $argument) ? null : '',

            default => $this->rule($placeholder->name . ($argument === '' ? '' : ":$argument"), $scope),
        };
    }

    private function value(string $type, Scope $scope): ?string
    {
        $scope->budget->spent += 2 * $scope->repetitions;
        $scope->expressionDepth++;
        $text = $this->rule(($scope->expressionDepth > $this->expressionDepth ? 'leaf:' : 'value:') . $type, $scope);
        $scope->expressionDepth--;
        // A cast binds less tightly than the `[`, `->` or `**` that may follow.
        return $text !== null && preg_match(self::CAST, $text) ? "($text)" : $text;
    }

    /** A condition that is false throughout the warm-up. */
    private function late(Scope $scope): string
    {
        $round = $this->dice->between($this->schedule->firstOddRound, $this->schedule->rounds - 1);
        $test = "State::\$round === $round";
        $integer = $this->variables->pick($scope->readable['int'] ?? []);
        return match (true) {
            $integer !== null && $scope->repetitions > 1 && $this->dice->chance(50) => "($test && $integer > 1)",
            $this->dice->chance(40)
                => "(State::\$round >= {$this->schedule->firstOddRound} && State::\$round % 3 === " . $round % 3 . ')',
            default => "($test)",
        };
    }

    private function propertyDeclaration(Type $type): string
    {
        return $this->dice->chance(50) ? '' : $this->dice->pick($type->declarations()) . ' ';
    }
}
