<?php

// php large_function.php OPLINES [SHAPE]   gets one function of about that size optimised, and prints the cost.
namespace Workload;

// Each shape's block, its oplines, what follows all the blocks for each of them, and what encloses it all.
const SHAPES = [
    // Branches, arrays, properties, strings and a call, on locals that change from block to block.
    'mixed' => [
        '$xA = ($xB * 3 + N) % 1009; if ($xA & 1) { $list[N & 7] = $xA; } else { $box->sum += $list[$xA & 7]; }'
            . ' $text = substr("$text$xA", -8);',
        19,
    ],
    'ifs' => ['if (isset($list[$x0 + N])) { $box->sum += $list[$x0 + N]; } elseif ($x0 % 7 == N % 7) { $x0++; }', 12],
    'switch' => [
        'case N: $box->sum += $x0 * N; $list[N & 7] = $x0; break;',
        8,
        'around' => 'for ($i = 0; $i < BLOCKS; $i++) switch ($i) {%s}',
    ],
    'locals' => ['$vN = $x0 + N; $wN = $text . $vN;', 4],
    'calls' => ['$x0 = $box->add($x0 + N) % 1009;', 6],
    'loops' => ['for ($i = 0; $i < 3; $i++) { $x0 = ($x0 + $list[$i] + N) % 1009; }', 10],
    // PHP's own parser cannot nest much deeper.
    'nested' => [
        'foreach ([$x0] as $vN) { $x0 = ($x0 + $vN) % 1009; $box->sum += $list[$vN & 7]; $list[$x0 & 7] = $vN;'
            . ' $text = substr("$text$x0", -8);',
        21,
        'end' => '}',
    ],
    'tries' => ['try { $x0 = $box->add($x0) % 1009; } catch (\Error $e) { $x0 = 0; } finally { $x0++; }', 12],
];
const LOCALS = 30;

final class Box
{
    public int $sum = 0;

    public function add(int $number): int
    {
        return $this->sum += $number;
    }
}

$shape = SHAPES[$argv[2] ?? 'mixed'];
$blocks = (int) ceil($argv[1] / $shape[1]);
$body = '';
for ($block = 0; $block < $blocks; $block++) {
    $body .= strtr($shape[0], ['A' => ($block + 1) % LOCALS, 'B' => $block % LOCALS, 'N' => $block]);
}
$body = sprintf(strtr($shape['around'] ?? '%s', ['BLOCKS' => $blocks]), $body . str_repeat($shape['end'] ?? '', $blocks));
eval('function large($x0, $list, $box, $text) {' . $body . ' return $text; }');

// The call that ends the profiling compiles the function whole. Its loops may have been compiled before.
$calls = array_map(fn(int $seed): array => [$seed, range(0, 7), new Box(), ''], range(0, 8));
$last = array_pop($calls);
foreach ($calls as $arguments) {
    \large(...$arguments);
}
[$before, $peakBefore] = [\Tusk\status(), getrusage()['ru_maxrss']];
\large(...$last);
$after = \Tusk\status();
if ($after['translations']['optimized'] === $before['translations']['optimized']) {
    echo "the function was not optimised in its last call\n";
    exit(1);
}
echo json_encode([
    'milliseconds' => 1e3 * ($after['compile_seconds'] - $before['compile_seconds']),
    'more peak memory, MB' => (getrusage()['ru_maxrss'] - $peakBefore) / 1024,
    'code, kB' => ($after['code_bytes'] - $before['code_bytes']) / 1024,
    'metadata, kB' => ($after['metadata_bytes'] - $before['metadata_bytes']) / 1024,
]);
