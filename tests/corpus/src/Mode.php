<?php

declare(strict_types=1);

namespace Tusk\Tests\Corpus;

/** What is compared with the interpreter. */
enum Mode: string
{
    case Interpreter = 'interpreter';
    case Defaults = 'defaults';
    case SlowPaths = 'slow_paths';
    case Profile = 'profile';
    case Exits = 'exits';

    public function isStress(): bool
    {
        return $this !== self::Interpreter && $this !== self::Defaults;
    }

    /** @return list<string> */
    public function settings(int $seed): array
    {
        return $this->isStress() ? ["tusk.stress_$this->value=$seed"] : [];
    }
}
