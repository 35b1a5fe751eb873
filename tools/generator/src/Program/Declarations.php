<?php

declare(strict_types=1);

namespace Tusk\Generator\Program;

use Tusk\Generator\Grammar\Dice;
use Tusk\Generator\Grammar\Grammar;

/** Writes the classes, functions and constants that a program names. */
final class Declarations
{
    /** What the others stand on. These come first, and are the same in every request. */
    private const FOUNDATIONS = ['REQUEST', 'FILES', 'code', 'place', 'part'];

    private readonly int $varyingPercent;
    private readonly int $autoloadedPercent;
    /** Whether an autoloaded class has a file, or else stands in an autoloader of its own. */
    private readonly bool $usesFiles;
    private bool $hasAutoloader = false;

    /** @param \Closure(string): string $expand gives the text of a rule */
    public function __construct(
        private readonly Grammar $grammar,
        private readonly Dice $dice,
        Plan $plan,
        private readonly \Closure $expand,
    ) {
        $isSite = $plan->shape === Shape::Site;
        $this->varyingPercent = $dice->pick($isSite ? [0, 0, 0, 20] : [0, 0, 20, 70]);
        $this->autoloadedPercent = $dice->pick($isSite ? [30, 90] : [0, 0, 0, 60]);
        $this->usesFiles = $isSite || $dice->chance(in_array('autoloading', $plan->themes, true) ? 80 : 20);
    }

    /** @return list<string> in the grammar's order */
    public function namedIn(string $code): array
    {
        $declarations = [];
        for ($unread = [$code]; $unread !== [];) {
            $words = str_word_count(strtr(array_pop($unread), "'-", '  '), 1, '_$');
            foreach (array_keys(array_flip($words)) as $name) {
                $rule = "declaration:$name";
                if (isset($this->grammar->rules[$rule]) && !isset($declarations[$rule])) {
                    $unread[] = $declarations[$rule] = $this->declare($name);
                }
            }
        }
        $order = array_intersect_key($this->grammar->rules, $declarations);
        $ordered = array_values(array_replace($order, $declarations));
        if ($this->hasAutoloader) {
            $foundations = array_filter(self::FOUNDATIONS, static fn (string $name): bool
                => isset($declarations["declaration:$name"]));
            array_splice($ordered, count($foundations), 0, [($this->expand)('autoloader')]);
        }
        return $ordered;
    }

    private function declare(string $name): string
    {
        $text = ($this->expand)("declaration:$name");
        if (in_array($name, self::FOUNDATIONS, true) || str_starts_with($text, 'const ')) {
            return $text;
        }
        // The autoloaders need State, and a trait that fails to load is fatal.
        $mayBeLoaded = $name !== 'State' && preg_match('/^(#.*\n)?(final )?(class|interface|enum) /', $text);
        // In a later request, compiled code may find that a name means something else.
        if ($this->dice->chance($this->varyingPercent)) {
            $text = "if (REQUEST % 4 === 1) {\n" . ($this->expand)("declaration:$name") . "\n} else {\n$text\n}";
        }
        $ownRule = isset($this->grammar->rules["loading:$name"]) ? "loading:$name" : null;
        if (!$mayBeLoaded || ($ownRule === null && !$this->dice->chance($this->autoloadedPercent))) {
            return $text;
        }
        $text = ($this->expand)($ownRule ?? 'autoloading') . "\n$text";
        $this->hasAutoloader = $this->usesFiles;
        return $this->usesFiles
            ? "place($name::class, <<<'FILE'\n$text\nFILE);"
            : "spl_autoload_register(function (\$class) {\nif (\$class === $name::class) {\n$text\n}\n});";
    }
}
