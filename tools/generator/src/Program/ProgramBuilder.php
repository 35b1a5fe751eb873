<?php

declare(strict_types=1);

namespace Tusk\Generator\Program;

use Tusk\Generator\Grammar\Dice;
use Tusk\Generator\Grammar\Grammar;
use Tusk\Generator\Grammar\Swarm;

/**
 * Writes the program of one seed: routines, and a top-level loop that calls them for many rounds. After the warm-up,
 * some rounds first spoil the globals, which the calls take as their arguments.
 */
final class ProgramBuilder
{
    /** The last line of a program that ran to its end, but for what destructors print. */
    public const LAST_WORDS = "all rounds done\n";

    private readonly Dice $dice;
    private readonly Expander $expander;

    /** @param bool $modern whether to use what PHP 8.5 has and 8.2 lacks */
    public function __construct(Grammar $grammar, private readonly int $seed, bool $modern)
    {
        $this->dice = new Dice($seed);
        $this->expander = new Expander(new Swarm($grammar, $this->dice), $this->dice, $modern);
    }

    /** Closures have no global, through which one could call itself. */
    public static function globalOf(Type $type): ?string
    {
        return $type === Type::Closure ? null : "\$g$type->name";
    }

    public function build(): string
    {
        $namespaced = $this->dice->chance(50);
        $functions = $this->routines();
        return Indenter::indent(implode("\n", [
            "<?php // seed $this->seed",
            $this->dice->chance(20) ? 'declare(strict_types=1);' : '',
            $namespaced ? 'namespace App;' : '',
            $this->expander->require('prelude', new Scope(new Budget(1000, 0))),
            ...$functions,
            $this->restore(),
            $this->disturb(),
            $this->rounds($namespaced),
            'State::$round = 0;',
            'echo ' . json_encode(self::LAST_WORDS) . ';',
        ]));
    }

    /** @return list<string> */
    private function routines(): array
    {
        $builder = new RoutineBuilder($this->expander, $this->dice, $this->dice->pick([0, 30, 60, 100]));
        for ($left = $this->dice->between(3, 6); $left > 0; $left--) {
            $builder->add(30, $this->dice->pick([0, 0, 1]));
        }
        for ($left = $this->dice->between(1, 3); $left > 0; $left--) {
            $builder->add(200, $this->dice->between(2, 4));
        }
        for ($left = $this->dice->between(2, 3); $left > 0; $left--) {
            $builder->add(2500, $this->dice->between(6, 14));
        }
        return $builder->functions;
    }

    private function globalScope(int $operations, int $statements): Scope
    {
        $scope = new Scope(new Budget($operations, $statements));
        foreach (self::globals() as $variable => $type) {
            $scope->declare($type, $variable);
        }
        return $scope;
    }

    /** @return array<string, Type> */
    private static function globals(): array
    {
        $globals = ['$gOther' => Type::Int];
        foreach (Type::cases() as $type) {
            if (self::globalOf($type) !== null) {
                $globals[self::globalOf($type)] = $type;
            }
        }
        return $globals;
    }

    private function restore(): string
    {
        $scope = new Scope(new Budget(1000, 0));
        $lines = ['function restore() {', $this->expander->require('reset', $scope)];
        foreach (self::globals() as $variable => $type) {
            $literal = $this->expander->require("literal:$type->value", $scope);
            $lines[] = "\$GLOBALS['" . substr($variable, 1) . "'] = $literal;";
        }
        return implode("\n", [...$lines, '}']);
    }

    private function disturb(): string
    {
        $scope = $this->globalScope(10000, 0);
        $lines = ['function disturb($round) {', 'global ' . implode(', ', array_keys(self::globals())) . ';'];
        for ($round = Expander::WARM_ROUNDS; $round < Expander::ROUNDS; $round += $this->dice->between(1, 2)) {
            $lines[] = "if (\$round === $round) {";
            for ($left = $this->dice->between(1, 3); $left > 0; $left--) {
                $lines[] = $this->expander->require('oddWrite', $scope);
            }
            $lines[] = '}';
        }
        return implode("\n", [...$lines, '}']);
    }

    private function rounds(bool $namespaced): string
    {
        $scope = $this->globalScope(1500, 6);
        $scope->declare(Type::Int, '$round', false);
        $steps = [
            'if ($round >= ' . Expander::WARM_ROUNDS . ") {\nif (\$round % 2) {\nrestore();\n}\ndisturb(\$round);\n}",
            $this->expander->blocks->statements($scope, 2),
        ];
        foreach (array_reverse($this->expander->calls->routines) as $age => $routine) {
            if (!$routine->called || $age < 2) {
                $steps[] = $this->directCall($routine);
            }
        }
        $steps[] = 'show(__LINE__, ' . implode(', ', array_keys(self::globals())) . ');';
        $steps[] = 'show(__LINE__, State::$int, State::$float, State::$string, State::$list, State::$any, '
            . 'State::$pool, Base::$total, Right::$total);';
        $guard = static fn (string $step): string
            => "try {\n$step\n} catch (\\Throwable \$error) {\nreport(\$error);\n}";
        return implode("\n", [
            'restore();',
            'for ($round = 0; $round < ' . Expander::ROUNDS . '; $round++) {',
            'State::$round = $round;',
            $namespaced && $this->dice->chance(10) ? $this->expander->require('twin', $scope) : '',
            // The outer guard is for destructors that throw as a catch releases the previous error.
            $guard(implode("\n", array_map($guard, $steps))),
            '}',
        ]);
    }

    private function directCall(Routine $routine): string
    {
        $scope = $this->globalScope(100 + $routine->cost, 0);
        $scope->declare(Type::Int, '$round', false);
        $scope->expressionDepth = 1;
        $call = $this->expander->calls->of($routine, $scope);
        return match (true) {
            $call === null => '',
            $routine->isGenerator => "foreach ($call as \$key => \$item) {\nshow(__LINE__, \$key, \$item);\n}",
            default => "show(__LINE__, $call);",
        };
    }
}
