<?php

// A quick script: draw the Mandelbrot set as text, then take the edit distance of adjacent rows.
$width = 120;
$height = 64;
$shades = ' .:-=+*#%@';
$rows = [];
for ($py = 0; $py < $height; $py++) {
    $row = '';
    for ($px = 0; $px < $width; $px++) {
        $re = $px * 3.0 / $width - 2.1;
        $im = $py * 2.4 / $height - 1.2;
        $x = 0;
        $y = 0;
        for ($n = 0; $n < 399 && $x * $x + $y * $y <= 4; $n++) {
            $next = $x * $x - $y * $y + $re;
            $y = 2 * $x * $y + $im;
            $x = $next;
        }
        $row .= $shades[$n % 10];
    }
    $rows[] = $row;
}

$distance = 0;
for ($r = 1; $r < $height; $r++) {
    $a = $rows[$r - 1];
    $b = $rows[$r];
    $above = range(0, $width);
    for ($i = 1; $i <= $width; $i++) {
        $current = [$i];
        for ($j = 1; $j <= $width; $j++) {
            $cost = $above[$j - 1] + ($a[$i - 1] === $b[$j - 1] ? 0 : 1);
            if ($above[$j] + 1 < $cost) {
                $cost = $above[$j] + 1;
            }
            if ($current[$j - 1] + 1 < $cost) {
                $cost = $current[$j - 1] + 1;
            }
            $current[] = $cost;
        }
        $above = $current;
    }
    $distance += $above[$width];
}

return $distance . ':' . crc32(implode("\n", $rows));
