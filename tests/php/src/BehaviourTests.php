<?php

declare(strict_types=1);

namespace Tusk\Tests;

/** What a user sees of Tusk while it is on. */
final class BehaviourTests
{
    private const FIXTURES = __DIR__ . '/../fixtures';
    private const STATUS_TYPES = [
        'enabled' => 'bool', 'translations' => 'array', 'inlined_calls' => 'int', 'code_bytes' => 'int',
        'metadata_bytes' => 'int', 'compile_seconds' => 'float', 'entries' => 'int', 'exits' => 'int',
        'failed_translations' => 'int', 'cache_full' => 'bool', 'failed_guards' => 'int',
    ];
    private const SETTINGS = [
        'enable', 'mode', 'threshold', 'optimize_threshold', 'cache_size', 'profile', 'verify', 'stress_exits',
        'stress_slow_paths', 'stress_profile', 'dump', 'stats', 'exclude', 'disable_passes', 'max_function_size', 'log',
    ];
    private const DUMP_PATTERNS = [
        'ir' => '/\bv\d+\S* = [A-Z]\w+/', 'asm' => '/\b(mov|lea|cmp|ldr|str)\b.*\b(r14|r15|x27)\b/',
    ];

    public function __construct(private readonly Php $php)
    {
    }

    /** @return iterable<string, \Closure> */
    public function tests(): iterable
    {
        foreach (['without opcache' => $this->php, 'with opcache' => $this->php->withOpcache()] as $how => $php) {
            yield "stock settings compile hot code $how" => fn() => $this->compilesHotCode($php);
            yield "status describes the work $how" => fn() => $this->statusDescribesWork($php);
            yield "recovers from a change of types $how" => fn() => $this->recoversFromNewTypes($php);
        }
        foreach ([Mode::Live, Mode::Profiled] as $mode) {
            foreach (['top-level', 'empty', 'calling', 'leaving'] as $loop) {
                yield "time limit stops an endless $loop loop, $mode->name" => fn() => $this->stopsLoop($mode, $loop);
            }
        }
        foreach (['', 'ir', 'asm', 'ir,asm'] as $dump) {
            yield "tusk.dump=$dump prints just that" => fn() => $this->dumps($dump);
        }
        yield 'live mode makes only tracelets' => $this->makesOnlyTracelets(...);
        yield 'phpinfo shows the settings' => $this->showsSettings(...);
        yield 'a function past the size limit is interpreted' => fn() => $this->sparesLarge('max_function_size=60');
        yield 'an excluded function is interpreted' => fn() => $this->sparesLarge('exclude=large');
        yield 'code grows in step with the includes of a script' => $this->growsWithIncludes(...);
        yield 'a full cache leaves the rest to the interpreter' => $this->survivesFullCache(...);
    }

    private function compilesHotCode(Php $php): void
    {
        $outcome = $php->withTusk()->run(self::FIXTURES . '/status.php', '300000');
        $status = $outcome->report()['status'];
        $outcome->expect($status['translations']['optimized'] > 0, 'nothing was optimised');
        $outcome->expect($status['entries'] > 0, 'no compiled code ran');
        $outcome->expect($outcome->stderr === '', 'Tusk is not silent');
    }

    private function statusDescribesWork(Php $php): void
    {
        $outcome = $php->withTusk(...Mode::Profiled->settings())->run(self::FIXTURES . '/status.php');
        $status = $outcome->report()['status'];
        foreach (self::STATUS_TYPES as $key => $type) {
            $outcome->expect(get_debug_type($status[$key] ?? null) === $type, "'$key' is no $type");
        }
        $outcome->expect($status['enabled'], 'Tusk is off');
        $outcome->expect(array_key_exists('reason', $status) && !$status['reason'], "'reason' is not there and empty");
        foreach (['inlined_calls', 'code_bytes', 'metadata_bytes', 'compile_seconds', 'entries'] as $key) {
            $outcome->expect($status[$key] > 0, "'$key' is not positive");
        }
        $outcome->expect(!$status['failed_translations'] && !$status['cache_full'], 'a translation failed');
        foreach (['live' => 0, 'profile' => 1, 'optimized' => 1] as $kind => $least) {
            // The lines after the call to status() are translated too, so the log may hold more.
            $count = $status['translations'][$kind] ?? -1;
            $outcome->expect($count >= $least && $count <= $outcome->log->count($kind), "$count $kind translations");
        }
    }

    private function makesOnlyTracelets(): void
    {
        $outcome = $this->php->withTusk(...Mode::Live->settings())->run(self::FIXTURES . '/status.php');
        $made = array_keys(array_filter($outcome->report()['status']['translations']));
        $outcome->expect($made === ['live'], 'the kinds made are: ' . implode(', ', $made));
    }

    private function recoversFromNewTypes(Php $php): void
    {
        $outcome = $php->withTusk(...Mode::Profiled->settings())->run(self::FIXTURES . '/changing_types.php');
        ['warm' => $warm, 'changed' => $changed, 'settled' => $settled, 'calls' => $calls] = $outcome->report();
        $outcome->expect($warm['translations']['optimized'] > 0, 'the warm-up optimised nothing');
        $outcome->expect(
            $changed['translations']['optimized'] > $warm['translations']['optimized'],
            'nothing was optimised for the new types',
        );
        // The driver's own cold code may take a few.
        $exits = $settled['exits'] - $changed['exits'];
        $outcome->expect($exits < $calls / 100, "$exits more side exits in $calls calls");
    }

    private function stopsLoop(Mode $mode, string $loop): void
    {
        $outcome = $this->php->withTusk(...$mode->settings())->run(self::FIXTURES . '/endless_loop.php', $loop);
        $status = $outcome->report(255)['status'];
        $outcome->expect(str_contains($outcome->stdout, 'Maximum execution time of 1 second'), 'another error');
        $outcome->expect($status['translations'][$mode->finalKind()] > 0 && $status['entries'] > 0, 'not compiled');
    }

    private function dumps(string $dump): void
    {
        $php = $this->php->withTusk(...Mode::Profiled->settings())->with("tusk.dump=$dump");
        $outcome = $php->run(self::FIXTURES . '/status.php');
        $outcome->expect($outcome->report()['status']['enabled'], 'Tusk is off');
        $outcome->expect(substr_count($outcome->stdout, "\n") === 1, 'the dump went to standard output');
        foreach (self::DUMP_PATTERNS as $part => $pattern) {
            $wanted = in_array($part, explode(',', $dump));
            $outcome->expect((bool) preg_match($pattern, $outcome->stderr) === $wanted, ($wanted ? 'no ' : '') . $part);
        }
    }

    private function showsSettings(): void
    {
        $outcome = $this->php->withTusk('tusk.threshold=37')->run(self::FIXTURES . '/phpinfo.php');
        $outcome->expectStatus(0);
        foreach ([...self::SETTINGS, 'threshold => 37', 'mode => pgo', 'max_function_size => 20000'] as $row) {
            $outcome->expect(str_contains($outcome->stdout, "\ntusk.$row => "), "no row tusk.$row");
        }
    }

    private function sparesLarge(string $setting): void
    {
        $php = $this->php->withTusk(...Mode::Profiled->settings());
        $unlimited = $php->run(self::FIXTURES . '/large_function.php');
        $unlimited->expect($unlimited->log->hasTranslationOf('large'), 'large() is not compiled by default');

        $limited = $php->with("tusk.$setting")->run(self::FIXTURES . '/large_function.php');
        $limited->expectSameAs($unlimited);
        $limited->expect(!$limited->log->hasTranslationOf('large'), 'large() was compiled');
        $limited->expect($limited->log->hasTranslationOf('small'), 'small() was not compiled');
    }

    private function growsWithIncludes(): void
    {
        $php = $this->php->withOpcache()->withTusk(...Mode::Profiled->settings());
        $bytes = [];
        foreach ([20, 80] as $includes) {
            $outcome = $php->run(self::FIXTURES . '/many_includes.php', (string) $includes);
            ['sum' => $sum, 'status' => $status] = $outcome->report();
            $outcome->expect($sum === $includes * array_sum(range(0, 99)), "the sum is $sum");
            $outcome->expect($status['translations']['optimized'] > $includes, 'the script was not compiled');
            $bytes[] = $status['code_bytes'];
        }
        $outcome->expect($bytes[1] < 5 * $bytes[0], "four times the includes take $bytes[1] bytes, from $bytes[0]");
    }

    private function survivesFullCache(): void
    {
        $php = $this->php->withTusk(...Mode::Live->settings())->with('tusk.cache_size=1M');
        $outcome = $php->run(self::FIXTURES . '/many_functions.php');
        ['wrong_results' => $wrong, 'status' => $status] = $outcome->report();
        $outcome->expect($wrong === 0, "$wrong wrong results");
        $outcome->expect($status['enabled'] && $status['cache_full'], 'the status does not show a full cache');
    }
}
