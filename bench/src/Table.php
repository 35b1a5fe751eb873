<?php

declare(strict_types=1);

namespace Tusk\Bench;

/** Prints one PHP version's results, a row at a time. */
final class Table
{
    private const NAME_WIDTH = 26;

    /** @var array<string, array{string, string}> the two contenders of each ratio, by heading */
    private array $ratios = [];

    /** @param list<string> $labels */
    private function __construct(
        private readonly array $labels,
        private readonly string $title,
        private readonly string $ratioFormat,
    ) {
        $challengers = array_diff($labels, [Contender::BASELINE]);
        foreach (array_intersect([Contender::INTERPRETER, Contender::PEER, Contender::BASELINE], $labels) as $other) {
            foreach ($challengers = array_diff($challengers, [$other]) as $label) {
                $this->ratios["$label/" . ($other === Contender::INTERPRETER ? 'interp' : $other)] = [$label, $other];
            }
        }
    }

    /** @param list<string> $labels */
    public static function ofTimes(array $labels): self
    {
        return new self($labels, 'median CPU milliseconds an iteration, then speed-ups', '%.2fx');
    }

    /** @param list<string> $labels */
    public static function ofCounts(array $labels): self
    {
        return new self($labels, 'millions of instructions a warm iteration, then their ratios', '%.4f');
    }

    public function printHeader(string $version): void
    {
        echo "\nPHP $version: $this->title\n";
        $this->printRow('', $this->headings());
    }

    public function printResult(string $name, Result $result): void
    {
        $this->printRow($name, [
            ...self::format('%.1f', array_map($result->cost(...), $this->labels)),
            ...self::format($this->ratioFormat, $this->geometricMeans([$result])),
        ]);
    }

    /** @param array<string, ?float> $means */
    public function printMeans(string $group, array $means): void
    {
        if ($means !== []) {
            $noCosts = array_fill(0, count($this->labels), '');
            $this->printRow("$group, geometric mean", [...$noCosts, ...self::format($this->ratioFormat, $means)]);
        }
    }

    public function printNote(string $name, string $note): void
    {
        echo str_pad($name, self::NAME_WIDTH), "  $note\n";
    }

    /**
     * @param non-empty-list<Result> $results
     * @return array<string, ?float> by heading, over the results that have the ratio
     */
    public function geometricMeans(array $results): array
    {
        return array_map(function (array $pair) use ($results): ?float {
            $ratios = array_filter(array_map(fn(Result $each): ?float => $each->ratio(...$pair), $results));
            return $ratios ? exp(array_sum(array_map(log(...), $ratios)) / count($ratios)) : null;
        }, $this->ratios);
    }

    /** @return list<string> */
    private function headings(): array
    {
        return [...$this->labels, ...array_keys($this->ratios)];
    }

    /** @param list<string> $cells */
    private function printRow(string $name, array $cells): void
    {
        echo str_pad($name, self::NAME_WIDTH);
        foreach ($this->headings() as $column => $heading) {
            echo str_pad($cells[$column], max(strlen($heading), 7) + 2, ' ', STR_PAD_LEFT);
        }
        echo "\n";
    }

    /**
     * @param array<?float> $figures
     * @return list<string>
     */
    private static function format(string $format, array $figures): array
    {
        $text = fn(?float $figure): string => $figure === null ? '-' : sprintf($format, $figure);
        return array_map($text, array_values($figures));
    }
}
