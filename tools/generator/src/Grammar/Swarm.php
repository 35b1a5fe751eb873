<?php

declare(strict_types=1);

namespace Tusk\Generator\Grammar;

/**
 * One program's own weights. Dropping some alternatives and favouring others makes a program use a few features
 * densely, which finds more than using all of them thinly (swarm testing).
 */
final class Swarm
{
    private const FACTORS = [0, 0, 1, 1, 1, 1, 1, 4];

    /** @var array<string, list<Template>> each template as often as its weight says */
    private array $urns = [];

    /** @param list<string> $themes */
    public function __construct(
        private readonly Grammar $grammar,
        private readonly Dice $dice,
        private readonly array $themes,
    ) {
    }

    public function draw(string $rule): Template
    {
        return $this->dice->pick($this->urns[$rule] ??= $this->fill($rule));
    }

    /** @return list<Template> */
    private function fill(string $rule): array
    {
        $templates = array_filter(
            $this->grammar->rules[$rule] ?? throw new \LogicException("no rule $rule"),
            fn (Template $each): bool => $each->theme === null || in_array($each->theme, $this->themes, true),
        );
        $urn = [];
        foreach ($templates as $template) {
            $factor = $template->essential ? 1 : $this->dice->pick(self::FACTORS);
            array_push($urn, ...array_fill(0, $template->weight * $factor, $template));
        }
        return $urn ?: array_values($templates);
    }
}
