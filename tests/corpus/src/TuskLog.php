<?php

declare(strict_types=1);

namespace Tusk\Tests\Corpus;

/** What a run wrote to tusk.log. */
final class TuskLog
{
    public readonly int $translations;
    public readonly bool $enteredCompiledCode;

    public function __construct(string $path)
    {
        $text = is_file($path) ? file_get_contents($path) : '';
        $this->translations = preg_match_all('/^(optimized|live) /m', $text);
        $this->enteredCompiledCode = (bool) preg_match('/^entered [1-9]/m', $text);
    }
}
