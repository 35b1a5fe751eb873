<?php

declare(strict_types=1);

namespace Tusk\Bench;

/** Prints one PHP version's results, a row at a time. */
final class Table
{
    private const NAME_WIDTH = 26;

    /** @var array<string, array{string, string}> contender and baseline of each ratio, by heading */
    private array $ratios = [];

    /** @param list<string> $labels */
    public function __construct(private readonly array $labels)
    {
        $challengers = array_diff($labels, [Contender::INTERPRETER]);
        foreach ($challengers as $label) {
            $this->ratios["$label/interp"] = [$label, Contender::INTERPRETER];
        }
        foreach (in_array(Contender::PEER, $labels) ? array_diff($challengers, [Contender::PEER]) : [] as $label) {
            $this->ratios["$label/" . Contender::PEER] = [$label, Contender::PEER];
        }
    }

    public function printHeader(string $version): void
    {
        echo "\nPHP $version: median CPU milliseconds an iteration, then speed-ups\n";
        $this->printRow('', $this->headings());
    }

    public function printMeasurement(string $name, Measurement $measurement): void
    {
        $times = array_map($measurement->milliseconds(...), $this->labels);
        $this->printRow($name, [
            ...array_map(fn(float $time): string => sprintf('%.1f', $time), $times),
            ...self::formatRatios($this->geometricMeans([$measurement])),
        ]);
    }

    /** @param array<string, float> $means */
    public function printMeans(string $group, array $means): void
    {
        $noTimes = array_fill(0, count($this->labels), '');
        $this->printRow("$group, geometric mean", [...$noTimes, ...self::formatRatios($means)]);
    }

    public function printNote(string $name, string $note): void
    {
        echo str_pad($name, self::NAME_WIDTH), "  $note\n";
    }

    /**
     * @param non-empty-list<Measurement> $measurements
     * @return array<string, float> by heading
     */
    public function geometricMeans(array $measurements): array
    {
        return array_map(function (array $pair) use ($measurements): float {
            $logarithms = array_map(fn(Measurement $each): float => log($each->speedUp(...$pair)), $measurements);
            return exp(array_sum($logarithms) / count($logarithms));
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
     * @param array<string, float> $ratios
     * @return list<string>
     */
    private static function formatRatios(array $ratios): array
    {
        return array_map(fn(float $ratio): string => sprintf('%.2fx', $ratio), array_values($ratios));
    }
}
