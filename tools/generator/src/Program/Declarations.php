<?php

declare(strict_types=1);

namespace Tusk\Generator\Program;

use Tusk\Generator\Grammar\Dice;
use Tusk\Generator\Grammar\Grammar;

/** Writes the classes, functions and constants that a program names. */
final class Declarations
{
    private const IS_SECOND_REQUEST
        = "\$again ??= function_exists('opcache_get_status') && @opcache_get_status()['scripts'][__FILE__]['hits']";

    private readonly int $varyingPercent;
    private readonly int $autoloadedPercent;

    /** @param \Closure(string): string $expand gives the text of a rule */
    public function __construct(
        private readonly Grammar $grammar,
        private readonly Dice $dice,
        private readonly \Closure $expand,
    ) {
        $this->varyingPercent = $dice->pick([0, 0, 20, 70]);
        $this->autoloadedPercent = $dice->pick([0, 0, 0, 60]);
    }

    /** @return list<string> in the grammar's order */
    public function namedIn(string $code): array
    {
        $declarations = [];
        for ($unread = [$code]; $unread !== [];) {
            foreach (array_keys(array_flip(str_word_count(strtr(array_pop($unread), "'-", '  '), 1))) as $name) {
                $rule = "declaration:$name";
                if (isset($this->grammar->rules[$rule]) && !isset($declarations[$rule])) {
                    $unread[] = $declarations[$rule] = $this->declare($name);
                }
            }
        }
        return array_values(array_replace(array_intersect_key($this->grammar->rules, $declarations), $declarations));
    }

    private function declare(string $name): string
    {
        $text = ($this->expand)("declaration:$name");
        // In a second request, compiled code may find that a name means something else.
        if (!str_starts_with($text, 'const ') && $this->dice->chance($this->varyingPercent)) {
            $other = ($this->expand)("declaration:$name");
            $text = 'if (' . self::IS_SECOND_REQUEST . ") {\n$other\n} else {\n$text\n}";
        }
        // The autoloader itself needs State, and a trait that fails to load is fatal.
        if (!preg_match('/^(?!State|Counting)[A-Z][a-z]/', $name) || !$this->dice->chance($this->autoloadedPercent)) {
            return $text;
        }
        return "spl_autoload_register(function (\$class) {\nif (\$class === $name::class) {\n"
            . ($this->expand)('autoloading') . "\n$text\n}\n});";
    }
}
