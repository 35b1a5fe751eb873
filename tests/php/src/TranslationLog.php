<?php

declare(strict_types=1);

namespace Tusk\Tests;

/** What a process wrote to tusk.log. */
final class TranslationLog
{
    public function __construct(private readonly string $text)
    {
    }

    public function enteredCompiledCode(): bool
    {
        return (bool) preg_match('/^entered [1-9]\d*$/m', $this->text);
    }

    public function hasTranslationIn(string $file, string $kind): bool
    {
        return (bool) preg_match("/^$kind .* " . preg_quote($file, '/') . ':\d+ \d+$/m', $this->text);
    }

    public function hasTranslationOf(string $function): bool
    {
        return (bool) preg_match('/^\w+ ' . preg_quote($function, '/') . ' .*:\d+ \d+$/m', $this->text);
    }

    public function count(string $kind): int
    {
        return preg_match_all("/^$kind /m", $this->text);
    }
}
