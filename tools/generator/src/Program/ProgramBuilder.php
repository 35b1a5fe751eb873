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
    /** Begins the line that gives the fewest bytes by which a pass has raised the use of memory. */
    public const GROWTH_LABEL = 'memory grew by ';

    /** In the first line of a program that takes more than one, before their number. */
    public const REQUESTS_LABEL = ', requests: ';

    private const SHARED_STATE = '/\b(?:State::\$(?!round|held)\w+|(?:Base|Left|Right)::\$total)/';

    private readonly Dice $dice;
    private readonly Schedule $schedule;
    private readonly Expander $expander;

    public function __construct(private readonly Grammar $grammar, private readonly Plan $plan)
    {
        $this->dice = new Dice($plan->seed);
        $this->schedule = new Schedule($plan->shape, $this->dice, !$this->endsEarly());
        $swarm = new Swarm($grammar, $this->dice, $plan->themes);
        $this->expander = new Expander($swarm, $this->dice, $this->schedule, $plan);
    }

    /** Closures have no global, through which one could call itself. */
    public static function globalOf(Type $type): ?string
    {
        return $type === Type::Closure ? null : "\$g$type->name";
    }

    public function build(): string
    {
        $namespace = $this->fixed('namespace');
        $functions = $this->routines();
        $steps = $this->steps();
        $subject = implode("\n", [...$functions, ...$this->expander->members, ...$steps]);
        $disturb = $this->disturb(self::globalsIn($subject));
        $state = self::showState($subject);
        $rounds = $this->rounds($steps, $state, $namespace !== '');
        $lastWords = 'echo ' . json_encode(self::LAST_WORDS) . ';';
        $code = implode("\n", [
            $this->fixed('prelude'),
            ...$this->ofThemes('setup'),
            ...$functions,
            $this->restore("$subject $disturb $rounds"),
            $disturb,
            $this->endsEarly() ? $this->shutdown([$state, ...$steps], $lastWords) : '',
            $this->schedule->watchesMemory ? self::watchMemory($rounds) : $rounds,
            'State::$round = 0;',
            $this->endsEarly() ? '' : $lastWords,
        ]);
        return Indenter::indent(implode("\n", [
            $this->firstLine(),
            $this->dice->chance(20) ? 'declare(strict_types=1);' : '',
            $namespace,
            ...(new Declarations($this->grammar, $this->dice, $this->plan, $this->fixed(...)))->namedIn($code),
            $code,
        ]));
    }

    private function firstLine(): string
    {
        return "<?php // seed {$this->plan->seed}" . implode(preg_replace('/^/', ', ', $this->plan->themes))
            . ($this->schedule->requests > 1 ? self::REQUESTS_LABEL . $this->schedule->requests : '');
    }

    /** @return list<string> */
    private function ofThemes(string $hook): array
    {
        return array_map($this->fixed(...), $this->hookRules($hook));
    }

    /** @return list<string> */
    private function hookRules(string $hook): array
    {
        $rules = array_map(static fn (string $theme): string => "$hook:$theme", $this->plan->themes);
        return array_values(array_filter($rules, fn (string $rule): bool => isset($this->grammar->rules[$rule])));
    }

    private function endsEarly(): bool
    {
        return $this->hookRules('shutdown') !== [];
    }

    /** @param list<string> $steps are run once more, on whatever the end of the rounds has left */
    private function shutdown(array $steps, string $lastWords): string
    {
        return implode("\n", [
            'register_shutdown_function(function () {',
            'global ' . implode(', ', ['$round', ...array_keys(self::globalsIn(implode($steps)))]) . ';',
            self::guarded(implode("\n", array_map(self::guarded(...), [...$this->ofThemes('shutdown'), ...$steps]))),
            $lastWords,
            '});',
        ]);
    }

    private static function guarded(string $step): string
    {
        return "try {\n$step\n} catch (\\Throwable \$error) {\nreport(\$error);\n}";
    }

    private function fixed(string $rule): string
    {
        return $this->expander->require($rule, new Scope(new Budget(1000, 0)));
    }

    /** @return list<string> */
    private function routines(): array
    {
        $builder = new RoutineBuilder($this->expander, $this->dice, $this->dice->pick([0, 30, 60, 100]));
        $budgets = $this->plan->shape->routineBudgets($this->dice);
        foreach ($budgets as $number => [$operations, $statements]) {
            $builder->add($operations, $statements, $this->plan->themes !== [] && $number === count($budgets) - 1);
        }
        return $builder->functions;
    }

    /** @param array<string, Type> $globals */
    private static function scopeOf(array $globals, int $operations, int $statements): Scope
    {
        $scope = new Scope(new Budget($operations, $statements));
        foreach ($globals as $variable => $type) {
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

    /** @return array<string, Type> */
    private static function globalsIn(string $code): array
    {
        $isNamed = static fn (string $variable): bool => str_contains($code, substr($variable, 1));
        return array_filter(self::globals(), $isNamed, ARRAY_FILTER_USE_KEY);
    }

    private static function showState(string $code): string
    {
        preg_match_all(self::SHARED_STATE, $code, $properties);
        $shown = ['__LINE__', ...array_keys(self::globalsIn($code)), ...array_unique($properties[0])];
        return 'show(' . implode(', ', $shown) . ');';
    }

    private function restore(string $code): string
    {
        $lines = ['function restore() {', $this->fixed('reset')];
        if (str_contains($code, '$pool')) {
            $lines[] = 'State::$pool = ' . $this->fixed('pool') . ';';
        }
        foreach (self::globalsIn($code) as $variable => $type) {
            $lines[] = "\$GLOBALS['" . substr($variable, 1) . "'] = " . $this->fixed("literal:$type->value") . ';';
        }
        return implode("\n", [...$lines, '}']);
    }

    /** @param array<string, Type> $globals */
    private function disturb(array $globals): string
    {
        $globals = $globals ?: ['$gOther' => Type::Int];
        $scope = self::scopeOf($globals, 10000, 0);
        // Without `global`, the variables stay plain values rather than references.
        $bound = $this->dice->chance(30);
        $lines = ['function disturb($round) {', $bound ? 'global ' . implode(', ', array_keys($globals)) . ';' : ''];
        $stride = $this->schedule->firstOddRound === 1 ? 4 : 2;
        for ($round = $this->schedule->firstOddRound; $round < $this->schedule->rounds;) {
            $write = $this->dice->chance(60)
                ? $this->spoil($globals)
                : $this->expander->require('oddWrite', $scope);
            $write = $bound ? $write : preg_replace('/\$(g[A-Z]\w+)/', '\$GLOBALS[\'$1\']', $write);
            $lines[] = "if (\$round === $round) {\n$write\n}";
            $round += $this->dice->between(1, $stride);
        }
        return implode("\n", [...$lines, '}']);
    }

    /** @param non-empty-array<string, Type> $globals */
    private function spoil(array $globals): string
    {
        $variable = $this->dice->pick(array_keys($globals));
        return "$variable = " . $this->fixed("odd:{$globals[$variable]->value}") . ';';
    }

    /** @return list<string> what each round does */
    private function steps(): array
    {
        $steps = [];
        if (in_array($this->plan->shape, [Shape::TopLevel, Shape::Large], true)) {
            $scope = self::scopeOf(self::globals(), 300, 3);
            $scope->declare(Type::Int, '$round', false);
            $steps[] = $this->plan->themes === [] ? '' : $this->expander->rule('hazard', $scope) ?? '';
            $steps[] = $this->expander->blocks->statements($scope, 2);
        }
        foreach (array_reverse($this->expander->calls->routines) as $routine) {
            if (!$routine->called) {
                $steps[] = $this->directCall($routine);
            }
        }
        return array_values(array_filter($steps));
    }

    /** @param list<string> $steps */
    private function rounds(array $steps, string $state, bool $namespaced): string
    {
        $change = "if (\$round >= {$this->schedule->firstOddRound}) {\n"
            . "if (\$round % 3 === 0) {\nrestore();\n}\ndisturb(\$round);\n}";
        $steps = $this->plan->shape === Shape::Site ? $this->varyOrder($steps) : $steps;
        $all = [$change, ...$this->ofThemes('round'), ...$steps, $state];
        return implode("\n", [
            self::guarded('restore();'),
            $this->schedule->loopHeader(),
            'State::$round = $round;',
            $namespaced && $this->dice->chance(10) ? $this->fixed('twin') : '',
            $this->schedule->provokesCollector ? self::guarded($this->fixed('provocation')) : '',
            // The outer guard is for destructors that throw as a catch releases the previous error.
            self::guarded(implode("\n", array_map(self::guarded(...), $all))),
            '}',
        ]);
    }

    /**
     * Each request begins with another step, so that another place is the first to need a class.
     *
     * @param list<string> $steps
     * @return list<string>
     */
    private function varyOrder(array $steps): array
    {
        $count = count($steps);
        $turn = static fn (string $step, int $number): string
            => "if ((REQUEST + \$turn) % $count === $number) {\n" . self::guarded($step) . "\n}";
        $turns = implode("\n", array_map($turn, $steps, array_keys($steps)));
        return $count < 2 ? $steps : ["for (\$turn = 0; \$turn < $count; \$turn++) {\n$turns\n}"];
    }

    /** A table that grows does so now and then; a leak shows in every pass. */
    private static function watchMemory(string $rounds): string
    {
        return implode("\n", [
            'for ($pass = $used = 0, $growth = PHP_INT_MAX; $pass < 4; $pass++) {',
            $rounds,
            'State::$round = 0;',
            'gc_collect_cycles();',
            '$growth = min($growth, max(0, memory_get_usage() - $used));',
            '$used = memory_get_usage();',
            '}',
            'echo "' . self::GROWTH_LABEL . '$growth\n";',
        ]);
    }

    private function directCall(Routine $routine): string
    {
        $scope = self::scopeOf(self::globals(), 100 + $routine->cost, 0);
        $scope->declare(Type::Int, '$round', false);
        $scope->expressionDepth = 2;
        $scope->passesVariables = true;
        $call = $this->expander->calls->of($routine, $scope);
        return match (true) {
            $call === null => '',
            $routine->isGenerator => "foreach ($call as \$key => \$item) {\nshow(__LINE__, \$key, \$item);\n}",
            $this->schedule->crowdsStack => "min(...padding(), ...[show(__LINE__, $call)]);",
            default => "show(__LINE__, $call);",
        };
    }
}
