<?php

declare(strict_types=1);

namespace Tusk\Tests\Cli;

/** What the extension itself gives: Tusk\dump(), the phase timers, and its stubs and settings. */
final class DatabaseTests
{
    /** @return iterable<string, \Closure> */
    public function tests(): iterable
    {
        yield 'the dump has each translation, and details only on request' => function (Desk $desk): void {
            foreach ([false, true] as $inspect) {
                [$run, $status, $dump] = $this->runPlanted($desk, 'tusk.inspect=' . (int) $inspect);
                $run->expectEqual(count($dump['translations']), $status['translations']['optimized']);
                foreach (['blocks', 'phases', 'inlining'] as $detail) {
                    $run->expectEqual(array_filter(array_column($dump['translations'], $detail)) !== [], $inspect);
                }
                $run->expect(array_sum(array_column($dump['translations'], 'failedGuards')) > 0, 'no failed guard');
            }
        };
        yield 'the dump has tracelets' => function (Desk $desk): void {
            [$run, $status, $dump] = $this->runPlanted($desk, 'tusk.inspect=1', 'tusk.mode=live');
            $kinds = array_count_values(array_column($dump['translations'], 'kind'));
            $run->expectEqual(array_keys($kinds), ['live']);
            // The code between the two calls gets tracelets too.
            $run->expect($kinds['live'] >= $status['translations']['live'], 'tracelets are missing');
        };
        yield 'the dump is empty while Tusk is off' => function (Desk $desk): void {
            [$run, , $dump] = $this->runPlanted($desk, 'tusk.enable=0');
            $run->expectEqual($dump['translations'], []);
        };
        yield 'the phases that ran share the compile time' => function (Desk $desk): void {
            [$run, $status] = $this->runPlanted($desk, 'tusk.disable_passes=licm');
            $phases = $status['phase_seconds'];
            $run->expect(isset($phases['translate'], $phases['dce'], $phases['emit']), 'a phase is missing');
            $run->expect(!isset($phases['licm']), 'a pass that is off has taken time');
            $run->expect(min($phases) > 0 && array_sum($phases) <= $status['compile_seconds'], 'wrong times');
        };
        yield 'the dump survives freed code' => function (Desk $desk): void {
            $script = $desk->fixture('freed.php');
            foreach (['0', '1'] as $inspect) {
                $run = $desk->tusk('run', '-d', "tusk.inspect=$inspect", ...[...Desk::EAGER, $script]);
                $run->expect(in_array('kept', array_column($run->json()['functions'], 'name')), 'kept() is missing');
            }
        };
        yield 'the dump and the symbols survive restarts of opcache' => $this->survivesRestarts(...);
        yield 'the stubs and the manual have every function and setting' => $this->isDescribed(...);
    }

    /** @return array{Run, array<string, mixed>, array<string, mixed>} */
    private function runPlanted(Desk $desk, string ...$settings): array
    {
        $desk->loadTusk(...$settings);
        $ending = 'ob_clean(); echo json_encode([\Tusk\status(), json_decode(\Tusk\dump())]);';
        $script = $desk->write('a.php', file_get_contents($desk->fixture('planted.php')) . $ending);
        $run = $desk->php('-d', 'output_buffering=1', $script);
        return [$run, ...$run->json()];
    }

    private function survivesRestarts(Desk $desk): void
    {
        // Opcache then stores no script that is as new as the page, which so is the last to hear.
        $desk->loadTusk('tusk.inspect=1', 'tusk.symbols=gdb', 'opcache.file_update_protection=3600');
        touch($desk->fixture('planted.php'), time() - 7200);
        $run = $desk->start(["$desk->php-cgi", '-q', '-T', '4', $desk->fixture('restarts.php')])->finish();
        $run->expectEnd(0)->expectEqual($desk->read('seen'), 'no yes no yes no yes no yes ');
    }

    private function isDescribed(Desk $desk): void
    {
        $signatures = 'foreach (preg_grep("/^tusk/i", array_merge(...array_values(get_defined_functions()))) as $name) {
                $function = new ReflectionFunction($name);
                $all[$name] = implode($function->getParameters()) . $function->getReturnType();
            }
            ksort($all);
            echo json_encode($all);';
        $stubs = $desk->php('-r', "require \$argv[1]; $signatures", Desk::ROOT . '/stubs/tusk.php');
        $desk->loadTusk();
        $stubs->expectEqual($stubs->json(), $desk->php('-r', $signatures)->json());

        $run = $desk->php('-r', 'echo json_encode([ini_get_all("tusk", false), Tusk\status()]);');
        [$settings, $status] = $run->json();
        $manual = file_get_contents(Desk::ROOT . '/docs/settings.md');
        foreach (array_keys($settings + $status) as $name) {
            $run->expect(str_contains($manual, "`$name`"), "docs/settings.md lacks $name");
        }
    }
}
