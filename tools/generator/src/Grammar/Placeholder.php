<?php

declare(strict_types=1);

namespace Tusk\Generator\Grammar;

/** `<name:argument#label>` in a template. Equal placeholders with a label expand once and repeat their text. */
final class Placeholder
{
    public function __construct(
        public readonly string $name,
        public readonly string $argument,
        public readonly ?string $binding,
    ) {
    }
}
