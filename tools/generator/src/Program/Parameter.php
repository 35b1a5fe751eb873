<?php

declare(strict_types=1);

namespace Tusk\Generator\Program;

final class Parameter
{
    public function __construct(
        public readonly string $name,
        public readonly Type $type,
        public readonly string $declaration,
        public readonly bool $byReference = false,
        public readonly ?string $default = null,
        public readonly bool $variadic = false,
    ) {
    }

    public function source(): string
    {
        return ltrim("$this->declaration ") . ($this->byReference ? '&' : '') . ($this->variadic ? '...' : '')
            . "\$$this->name" . ($this->default === null ? '' : " = $this->default");
    }
}
