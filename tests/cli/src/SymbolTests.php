<?php

declare(strict_types=1);

namespace Tusk\Tests\Cli;

/** What perf and gdb get to know. */
final class SymbolTests
{
    private const JITDUMP_HEADER_BYTES = 40;
    private const JITDUMP_RECORD_BYTES = 56;

    /** @return iterable<string, \Closure> */
    public function tests(): iterable
    {
        yield 'there are no files for perf by default' => function (Desk $desk): void {
            [$run, $map, $jitdump] = $this->runPlanted($desk);
            $run->expectEqual([$map, $jitdump], [null, null]);
        };
        yield 'the perf map and the jitdump name the same code' => function (Desk $desk): void {
            [$run, $map, $jitdump] = $this->runPlanted($desk, 'tusk.symbols=perf-map,jitdump');
            $run->expect(str_contains($map ?? '', " php::Shop\\total\n"), 'total() is not in the map');
            $run->expectEqual(substr($jitdump ?? '', 0, 4), 'DTiJ');
            $run->expectEqual($this->mapOf($jitdump), $map);
        };
        yield 'perf inject names every function in the shared cache' => $this->perfNamesAll(...);
        yield 'a gdb backtrace goes through compiled frames' => function (Desk $desk): void {
            $desk->loadTusk('tusk.symbols=gdb', 'tusk.disable_passes=inlining');
            $gdb = $desk->start([
                'gdb', '-nx', '-batch', '-iex', 'set debuginfod enabled off', '-ex', 'set breakpoint pending on',
                '-ex', 'break getloadavg', '-ex', 'ignore 1 200', '-ex', 'run', '-ex', 'backtrace',
                '--args', $desk->php, ...Desk::EAGER, $desk->fixture('nested.php'),
            ])->finish();
            $frames = '/ in php::inner \(\).* in php::outer \(\).* in php_execute_script(_ex)? /s';
            $gdb->expect((bool) preg_match($frames, $gdb->output()), 'frames are missing');
        };
    }

    private function perfNamesAll(Desk $desk): void
    {
        $desk->loadTusk('tusk.symbols=jitdump', 'tusk.threshold=100');
        $function = fn(string $name): string
            => "function $name(\$n) { for (\$s = 0; \$n--;) \$s = \$s * 31 % 1009 + 1; }";
        $script = $desk->write('a.php', '<?php ' . implode(array_map($function, ['a', 'b', 'c'])) . '
            foreach ([10000, 20000000] as $n) foreach (["a", "b", "c"] as $f) $f($n);
            echo getmypid();');
        $record = ['perf', 'record', '-N', '-o', 'perf.data', '-e', 'cpu-clock:u', '-k', 'mono'];
        $process = (int) $desk->start([...$record, $desk->php, ...Desk::OPCACHE, $script])->expectEnd(0)->output();
        try {
            $desk->start(['perf', '--buildid-dir', 'ids', 'inject', '--jit', '-i', 'perf.data', '-o', 'named.data'])
                ->expectEnd(0);
            $desk->start(['perf', 'report', '--stdio', '--percent-limit=10', '-i', 'named.data'])
                ->expectEnd(0, 'php::a', 'php::b', 'php::c');
        } finally {
            array_map(unlink(...), ["/tmp/jit-$process.dump", ...glob("/tmp/jitted-$process-*.so")]);
        }
    }

    /** @return array{Run, ?string, ?string} */
    private function runPlanted(Desk $desk, string ...$settings): array
    {
        $desk->loadTusk(...$settings);
        $run = $desk->php($desk->fixture('planted.php'))->expectEnd(0);
        $contents = [];
        foreach (["/tmp/perf-$run->id.map", "/tmp/jit-$run->id.dump"] as $path) {
            $contents[] = is_file($path) ? file_get_contents($path) : null;
            @unlink($path);
        }
        return [$run, ...$contents];
    }

    private function mapOf(string $jitdump): string
    {
        $map = '';
        for ($offset = self::JITDUMP_HEADER_BYTES; $offset < strlen($jitdump); $offset += $record['length']) {
            $record = unpack('x4/Vlength/x24/Paddress/Psize', $jitdump, $offset);
            $nameBytes = $record['length'] - self::JITDUMP_RECORD_BYTES - $record['size'] - 1;
            $name = substr($jitdump, $offset + self::JITDUMP_RECORD_BYTES, $nameBytes);
            $map .= sprintf("%x %x %s\n", $record['address'], $record['size'], $name);
        }
        return $map;
    }
}
