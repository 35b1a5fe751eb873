<?php

declare(strict_types=1);

namespace Tusk\Tests;

/** One test of translations/*.txt: a function named `subject`, a call of it, and its IR. */
final class TranslationCase
{
    private const SECTION = '~^--- (\w+):? *(.*)\n~m';

    /** @param array<string, string> $expected by PHP version, or under '' for all others */
    private function __construct(
        public readonly string $name,
        public readonly string $leastVersion,
        private readonly string $source,
        private readonly string $call,
        public array $expected,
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
                    $expected[$title] = rtrim($body);
                }
            }
            $cases[] = new self($titles['test'], $titles['php'], $bodies['php'], $titles['call'], $expected);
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
        return $this->expected[$version] ?? $this->expected[''] ?? '';
    }

    /** @param array<string, string> $listings by PHP version, the oldest first */
    public function accept(array $listings): void
    {
        $this->expected = ['' => reset($listings), ...array_diff($listings, [reset($listings)])];
    }

    private function text(): string
    {
        $text = "--- test: $this->name\n" . rtrim("--- php $this->leastVersion") . "\n$this->source\n";
        $text .= "--- call: $this->call\n";
        foreach ($this->expected as $version => $listing) {
            $text .= rtrim("--- ir $version") . "\n$listing\n";
        }
        return $text;
    }
}
