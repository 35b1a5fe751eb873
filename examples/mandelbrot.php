<?php

// Draws the Mandelbrot set: float arithmetic in tight loops.
// usage: scripts/run examples/mandelbrot.php [ITERATIONS]

declare(strict_types=1);

namespace Examples\Mandelbrot;

const COLUMNS = 78;
const ROWS = 31;
const SHADES = ' .:-=+*#%';

/** How many steps the point takes to escape, or $limit if it stays. */
function escapeTime(float $real, float $imaginary, int $limit): int
{
    $x = $y = 0.0;
    for ($step = 0; $step < $limit && $x * $x + $y * $y <= 4.0; $step++) {
        $nextX = $x * $x - $y * $y + $real;
        $y = 2.0 * $x * $y + $imaginary;
        $x = $nextX;
    }
    return $step;
}

$limit = max(1, (int) ($argv[1] ?? 50_000));
$start = hrtime(true);
for ($row = 0; $row < ROWS; $row++) {
    for ($column = 0; $column < COLUMNS; $column++) {
        $steps = escapeTime(-2.1 + 2.8 * $column / COLUMNS, -1.2 + 2.4 * $row / (ROWS - 1), $limit);
        echo $steps === $limit ? '@' : SHADES[min(intdiv($steps, 3), strlen(SHADES) - 1)];
    }
    echo "\n";
}
printf("%d iterations a point, in %.0f ms\n", $limit, (hrtime(true) - $start) / 1e6);
