<?php

declare(strict_types=1);

namespace Tusk\Bench;

/** Bars of each workload's speed-up over the interpreter, with a panel for each PHP version. */
final class Chart
{
    private const BARS = ['jit' => ["PHP's tracing JIT", '#9aa5b1'], 'tusk' => ['Tusk', '#1f6fb2']];
    private const NAMES_WIDTH = 170;
    private const PANEL_WIDTH = 340;
    private const TOP = 62;
    private const ROW_HEIGHT = 26;
    private const BAR_HEIGHT = 10;
    private const PIXELS_PER_DOUBLING = 66;

    /** @param array<string, array<string, mixed>> $report by PHP version */
    public function __construct(private readonly array $report)
    {
    }

    public function svg(): string
    {
        $names = array_keys(array_merge(...array_column($this->report, 'workloads')));
        $bottom = self::TOP + count($names) * self::ROW_HEIGHT;
        $shapes = self::text(8, 18, 'Speed-up over the interpreter, on a logarithmic scale');
        $x = self::NAMES_WIDTH + self::PANEL_WIDTH;
        foreach (self::BARS as [$title, $colour]) {
            $shapes .= self::bar($x, 9, self::BAR_HEIGHT, $colour) . self::text($x + 15, 18, $title);
            $x += 130;
        }
        foreach ($names as $row => $name) {
            $shapes .= self::text(8, self::TOP + $row * self::ROW_HEIGHT + 14, $name);
        }
        $x = self::NAMES_WIDTH;
        foreach ($this->report as $version => $results) {
            $shapes .= self::text($x, self::TOP - 12, "PHP $version")
                . self::panel($x, $names, $results['workloads'])
                . "<path d=\"M$x " . self::TOP . "V$bottom\" stroke=\"#444\"/>\n";
            $x += self::PANEL_WIDTH;
        }
        $size = "width=\"$x\" height=\"$bottom\"";
        return "<svg xmlns=\"http://www.w3.org/2000/svg\" $size font-family=\"sans-serif\" font-size=\"11\">\n"
            . "<rect $size fill=\"#fff\"/>\n$shapes</svg>\n";
    }

    /**
     * @param list<string> $names
     * @param array<string, array<string, mixed>> $workloads
     */
    private static function panel(int $axis, array $names, array $workloads): string
    {
        $shapes = '';
        foreach ($names as $row => $name) {
            $y = self::TOP + $row * self::ROW_HEIGHT;
            foreach (array_intersect_key(self::BARS, $workloads[$name]['contenders'] ?? []) as $label => [, $colour]) {
                $speedUp = $workloads[$name]['contenders'][$label]['over_interpreter'];
                $width = (int) round(log($speedUp, 2) * self::PIXELS_PER_DOUBLING);
                $shapes .= self::bar($axis + min($width, 0), $y, abs($width), $colour)
                    . self::text($axis + max($width, 0) + 4, $y + 9, sprintf('%.2f', $speedUp));
                $y += self::BAR_HEIGHT + 1;
            }
        }
        return $shapes;
    }

    private static function bar(int $x, int $y, int $width, string $colour): string
    {
        return "<rect x=\"$x\" y=\"$y\" width=\"$width\" height=\"" . self::BAR_HEIGHT . "\" fill=\"$colour\"/>\n";
    }

    private static function text(int $x, int $y, string $text): string
    {
        return "<text x=\"$x\" y=\"$y\">" . htmlspecialchars($text, ENT_XML1) . "</text>\n";
    }
}
