<?php

// php large_function.php OPLINES   gets one function of about that size optimised, and prints the cost.
namespace Workload;

// Branches, arrays, properties, strings and a call, on locals that change from block to block.
const BLOCK = '$xA = ($xB * 3 + N) % 1009; if ($xA & 1) { $list[N & 7] = $xA; } else { $box->sum += $list[$xA & 7]; }'
    . ' $text = substr("$text$xA", -8);';
const OPLINES_IN_BLOCK = 19;
const LOCALS = 30;

final class Box
{
    public int $sum = 0;
}

$body = '';
for ($block = 0; $block < $argv[1] / OPLINES_IN_BLOCK; $block++) {
    $body .= strtr(BLOCK, ['A' => ($block + 1) % LOCALS, 'B' => $block % LOCALS, 'N' => $block]);
}
eval('function large($x0, $list, $box, $text) {' . $body . ' return $text; }');

$calls = array_map(fn(int $seed): array => [$seed, range(0, 7), new Box(), ''], range(0, 8));
$last = array_pop($calls);
foreach ($calls as $arguments) {
    \large(...$arguments);
}
[$before, $peakBefore] = [\Tusk\status(), getrusage()['ru_maxrss']];
\large(...$last);
$after = \Tusk\status();
if ($after['translations']['optimized'] !== $before['translations']['optimized'] + 1) {
    echo "the function was not optimised in its last call\n";
    exit(1);
}
echo json_encode([
    'milliseconds' => 1e3 * ($after['compile_seconds'] - $before['compile_seconds']),
    'more peak memory, MB' => (getrusage()['ru_maxrss'] - $peakBefore) / 1024,
    'code, kB' => ($after['code_bytes'] - $before['code_bytes']) / 1024,
    'metadata, kB' => ($after['metadata_bytes'] - $before['metadata_bytes']) / 1024,
]);
