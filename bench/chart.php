<?php

// php bench/chart.php TIMES.json > CHART.svg   draws the speed-ups that bench/run --json has written.

declare(strict_types=1);

namespace Tusk\Bench;

require __DIR__ . '/src/Chart.php';

$report = is_file($argv[1] ?? '') ? json_decode(file_get_contents($argv[1]), true) : null;
if (!is_array($report) || !array_column($report, 'workloads')) {
    fwrite(STDERR, "usage: php bench/chart.php FILE, where bench/run --json=FILE has written the file\n");
    exit(2);
}
echo (new Chart($report))->svg();
