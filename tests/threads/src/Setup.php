<?php

declare(strict_types=1);

namespace Tusk\Tests\Threads;

use Tusk\Paths\Paths;

/** What holds for all scenarios of a run. */
final class Setup
{
    public const VERSION = '8.4-zts';

    public function __construct(
        public readonly string $programs,
        public readonly bool $hasTusk,
        public readonly ?Sanitizer $sanitizer,
    ) {
    }

    public static function built(string $file, string $version = self::VERSION): string
    {
        return Paths::build() . "/$version/$file";
    }
}
