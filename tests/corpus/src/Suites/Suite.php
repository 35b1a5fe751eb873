<?php

declare(strict_types=1);

namespace Tusk\Tests\Corpus\Suites;

/** The PHPUnit tests of a library. */
final class Suite
{
    /**
     * @param string $source the Debian source package that holds the library and its tests
     * @param array<string, string> $libraries what else they need: Debian's packages, by the path of the autoloader
     * @param list<string> $excludedGroups those of its own groups that need a network, a server, a terminal or long
     * @param ?string $directory the part of the source to test, if not all
     * @param list<string> $packages Debian's packages that have no autoloader
     */
    public function __construct(
        public readonly string $source,
        public readonly array $libraries = [],
        public readonly array $excludedGroups = [],
        public readonly ?string $directory = null,
        public readonly array $packages = [],
    ) {
    }
}
