<?php

declare(strict_types=1);

namespace Tusk\Tests;

use Tusk\Paths\Builds;

/** One test of translations/*.txt: a function named `subject`, a call of it, and its IR. */
final class TranslationCase
{
    private const SECTION = '~^--- (\w+):? *(.*)\n~m';
    private const OLDEST = Builds::NAMES[0];

    /** @param array<string, string> $expected by the PHP version from which each holds, the oldest first */
    private function __construct(
        public readonly string $name,
        public readonly string $leastVersion,
        private readonly string $source,
        private readonly string $call,
        private array $expected,
    ) {
    }

    /** @return list<self> */
    public static function readAll(string $path): array
    {
        $cases = [];
        foreach (preg_split('~^(?=--- test:)~m', file_get_contents($path), flags: PREG_SPLIT_NO_EMPTY) as $text) {
            $parts = array_slice(preg_split(self::SECTION, $text, flags: PREG_SPLIT_DELIM_CAPTURE), 1);
            [$titles, $bodies, $expected] = [[], [], []];
            foreach (array_chunk($parts, 3) as [$kind, $title, $body]) {
                [$titles[$kind], $bodies[$kind]] = [$title, rtrim($body)];
                if ($kind === 'ir') {
                    $expected[$title ?: $titles['php'] ?: self::OLDEST] = rtrim($body);
                }
            }
            $least = $titles['php'] ?: self::OLDEST;
            $cases[] = new self($titles['test'], $least, $bodies['php'], $titles['call'], $expected);
        }
        return $cases;
    }

    /** @param list<self> $cases */
    public static function writeAll(string $path, array $cases): void
    {
        file_put_contents($path, implode("\n", array_map(fn(self $case): string => $case->text(), $cases)));
    }

    public function program(): string
    {
        return "<?php\n$this->source\nfor (\$turn = 0; \$turn < 60; \$turn++) { \$result = $this->call; }\n";
    }

    public function expectedOn(string $version): string
    {
        $applies = fn(string $since): bool => Builds::isAtLeast($version, $since);
        $listings = array_filter($this->expected, $applies, ARRAY_FILTER_USE_KEY);
        return (string) end($listings);
    }

    /**
     * Keeps the sections of versions that have not run, and drops each one that repeats the one before it.
     *
     * @param array<string, string> $listings by PHP version
     */
    public function accept(array $listings): void
    {
        $listings += $this->expected;
        uksort($listings, version_compare(...));
        $this->expected = [];
        foreach ($listings as $version => $listing) {
            if ($listing !== end($this->expected)) {
                $this->expected[$version] = $listing;
            }
        }
    }

    private function text(): string
    {
        $least = $this->leastVersion === self::OLDEST ? '' : " $this->leastVersion";
        $text = "--- test: $this->name\n--- php$least\n$this->source\n--- call: $this->call\n";
        foreach ($this->expected as $version => $listing) {
            $since = $version === array_key_first($this->expected) ? '' : " $version";
            $text .= "--- ir$since\n$listing\n";
        }
        return $text;
    }
}
