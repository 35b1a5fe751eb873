<?php

declare(strict_types=1);

namespace Tusk\Tests;

use Tusk\Paths\Builds;
use Tusk\Process\Process;

/** What an operator relies on: settings read as PHP reads them, limits that are told, and metrics. */
final class OperationTests
{
    private const FIXTURES = __DIR__ . '/../fixtures';

    public function __construct(private readonly Php $php)
    {
    }

    /** @return iterable<string, \Closure> */
    public function tests(): iterable
    {
        foreach (['0x2000000', '32m', '32768K', '33554432'] as $size) {
            yield "tusk.cache_size=$size" => fn() => $this->readsSize($size);
        }
        yield 'a warning at the start stays out of the output' => $this->warnsInLog(...);
        yield 'a log that cannot be written gets a warning' => $this->warnsOfLog(...);
        yield 'the limit on names is told' => $this->tellsOfNames(...);
        yield 'promtool accepts the metrics' => fn() => $this->givesMetrics('1');
        yield 'the same while Tusk is off' => fn() => $this->givesMetrics('0');
        yield 'PHP starts under any limit on address space that it starts under alone' => $this->fitsLimits(...);
    }

    private function readsSize(string $size): void
    {
        $outcome = $this->php->withTusk("tusk.cache_size=$size")->run(self::FIXTURES . '/status.php');
        $outcome->expect($outcome->report()['status']['cache_size'] === 32 << 20, 'it is read otherwise');
    }

    private function warnsInLog(): void
    {
        $outcome = $this->php->withTusk('display_startup_errors=1', 'tusk.mode=fast')
            ->run(self::FIXTURES . '/status.php');
        $outcome->expect(is_array(json_decode($outcome->stdout, true)), 'the output is spoilt');
        $outcome->expect(substr_count($outcome->stderr, 'Tusk is off') === 1, 'not one warning');
    }

    private function warnsOfLog(): void
    {
        $outcome = $this->php->withTusk('tusk.log=' . __FILE__ . '/log')->run(self::FIXTURES . '/status.php', '300000');
        $outcome->expect(str_contains($outcome->stderr, 'Tusk cannot write tusk.log'), 'no warning');
        $outcome->expect($outcome->report()['status']['entries'] > 0, 'Tusk is off');
    }

    private function tellsOfNames(): void
    {
        $outcome = $this->php->withTusk('tusk.threshold=2', 'tusk.optimize_threshold=2')
            ->run(self::FIXTURES . '/many_names.php');
        ['sum' => $sum, 'status' => $status] = $outcome->report();
        $outcome->expect($sum === 34000 && $status['entries'] > 0, 'the sum is wrong');
        $outcome->expect(array_keys(array_filter($status['limits'])) === ['names'] && $status['cache_full'], 'untold');
    }

    private function givesMetrics(string $enable): void
    {
        $outcome = $this->php->withTusk("tusk.enable=$enable")->run(self::FIXTURES . '/metrics.php');
        $expected = "/^tusk_enabled $enable$.*^tusk_translations_total\\{kind=\"optimized\"\\} $enable$/ms";
        $outcome->expect((bool) preg_match($expected, $outcome->stdout), 'the figures are wrong');
        $file = tmpfile();
        fwrite($file, $outcome->stdout);
        $input = [0 => ['file', stream_get_meta_data($file)['uri'], 'r']];
        $promtool = new Process([getenv('TUSK_PROMTOOL'), 'check', 'metrics'], streams: $input + Process::CAPTURED);
        $outcome->expect($promtool->wait() === 0, "promtool says: {$promtool->errors()}");
    }

    private function fitsLimits(): void
    {
        // QEMU keeps the addresses of opcache's first attempt, with huge pages. Those must fit Tusk's margin.
        $opcacheMegabytes = $this->php->version === Builds::EMULATED ? 32 : 128;
        $wasOn = [];
        for ($megabytes = 300; $megabytes <= 1200; $megabytes += 30) {
            $php = $this->php->withOpcache()->with('memory_limit=128M', "opcache.memory_consumption=$opcacheMegabytes")
                ->withAddressSpace($megabytes << 20);
            // Loading the extension and its libraries takes a few megabytes, whatever it then does.
            $alone = $php->withAddressSpace(($megabytes - 8) << 20)->run(self::FIXTURES . '/large_string.php');
            if ($alone->stdout === "100\n") {
                $outcome = $php->withTusk()->run(self::FIXTURES . '/large_string.php');
                $outcome->expect($outcome->stdout === "100\n", "it fails under $megabytes MB");
                $wasOn[] = !str_contains($outcome->stderr, 'ulimit -v');
            }
        }
        $outcome->expect(!$wasOn[0] && end($wasOn), 'Tusk is always on, or never');
    }
}
