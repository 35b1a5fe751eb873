<?php

declare(strict_types=1);

namespace Tusk\Tests\Corpus;

/** What one run of a program did. */
final class Transcript
{
    /**
     * @param array<string, string> $results each page or each test's result, by name and in order
     * @param ?string $fault why the run did not reach its end
     */
    public function __construct(public readonly array $results, public readonly ?string $fault = null)
    {
    }

    /** @return list<string> the names of the results that the two do not share */
    public function differencesFrom(self $other): array
    {
        $differs = fn (string $name): bool => ($this->results[$name] ?? null) !== ($other->results[$name] ?? null);
        return array_values(array_filter(array_keys($this->results + $other->results), $differs));
    }

    /** @param list<string> $names */
    public function excerpt(array $names): string
    {
        $entry = fn (string $name): string => "== $name\n" . ($this->results[$name] ?? '(missing)') . "\n";
        return implode(array_map($entry, $names));
    }
}
