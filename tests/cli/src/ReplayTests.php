<?php

declare(strict_types=1);

namespace Tusk\Tests\Cli;

/** `tusk check --requests` and `tusk bisect --requests`: on FPM where that PHP has it, and else on php-cgi. */
final class ReplayTests
{
    private const SITE = ['--requests', 'list', '--root', '.'];
    private const SHORT = [...self::SITE, '-d', 'tusk.retranslate_after=20'];

    /** @return iterable<string, \Closure> */
    public function tests(): iterable
    {
        yield 'what varies gives no alarm, until after retranslation' => function (Desk $desk): void {
            $this->listFaults($desk, 'none', 'nor this');
            $check = $desk->tusk('check', '--json', ...self::SITE);
            $verdict = $check->json();
            $check->expectEqual([$verdict['same'], $verdict['pages'], $verdict['varyingPages']], [true, 2, 2]);
            $check->expect($verdict['settled'] && $verdict['requests'] > 1200, 'it ends too soon');
            $check->expect(str_contains($check->errors(), 'The requests really run'), 'there is no warning');
        };
        $faults = [
            'number' => ['line 2 of the body', 'total=1226', 'total=1227'],
            'warning' => ['line 2 of the body', '<b>Warning</b>'],
            'header' => ['of the headers', 'Cache-Control'],
            'error' => ['Uncaught Error: planted'],
            'log' => ['of the logged errors', 'planted'],
            'crash' => ['the worker died, with signal 11'],
            'late-crash' => ['the worker died, with signal 11'],
            'hang' => ['no end within the limit'],
            'passing' => ['total=1227'],
        ];
        foreach ($faults as $fault => $texts) {
            yield "check sees the fault \"$fault\"" => function (Desk $desk) use ($fault, $texts): void {
                $this->listFaults($desk, 'none', $fault);
                $patience = $fault === 'hang' ? ['--timeout', '2'] : [];
                $desk->tusk('check', ...self::SHORT, ...$patience)
                    ->expectEnd(1, 'really run', "lively.php?fault=$fault differs at request", ...$texts);
            };
        }
        yield 'check tells of a page that is nearly all random' => function (Desk $desk): void {
            $desk->write('list', '/captcha');
            $desk->write('index.php', '<?php for ($i = 0; $i < 99; $i++) echo random_bytes(400);');
            $desk->tusk('check', ...self::SHORT)->expectEnd(0, 'could hide there', 'http://localhost/captcha');
        };
        yield 'check gives no alarm for a rare part that the interpreter shows late' => function (Desk $desk): void {
            $desk->write('list', '/');
            $desk->write('index.php', '<?php
                for ($i = 0; $i < 500; $i++);
                $visits = __DIR__ . (ini_get("tusk.log") ? "/tusk" : "/interpreter");
                file_put_contents($visits, ".", FILE_APPEND);
                $isLucky = filesize($visits) % (ini_get("tusk.log") ? 20 : 600) === 0;
                echo "<h1>Shop</h1>\n", $isLucky ? "<aside>You are in luck today</aside>\n" : "", "<p>Bye</p>\n";');
            $check = $desk->tusk('check', ...self::SHORT)->expectEnd(0, 'Same');
            $check->expectEqual(strlen($desk->read('interpreter')), 600);
        };
        yield 'check fails if no compiled code runs' => function (Desk $desk): void {
            $this->listFaults($desk, 'none');
            $check = $desk->tusk('check', '-d', 'tusk.only=absent', ...self::SHORT)->expectEnd(2);
            $check->expect(str_contains($check->errors(), 'no compiled code ran'), 'the cause is not named');
        };
        yield 'check tells of pages that fail without Tusk too' => function (Desk $desk): void {
            $desk->fixture('lively.php');
            $desk->write('fatal.php', '<?php absent();');
            $desk->write('dies.php', '<?php exec("kill -KILL " . getmypid());');
            $desk->write('list', "/lively.php\n/fatal.php\n/dies.php\n");
            $desk->tusk('check', ...self::SHORT)
                ->expectEnd(0, '(line 3): even without Tusk, the worker died', '1 page failed', 'absent()');
        };
        yield "bisect's exclusion cures all places, and keeps the user's" => $this->bisects(...);
        yield 'a signal leaves no pool and no file' => $this->cleansUp(...);
    }

    private function listFaults(Desk $desk, string ...$faults): void
    {
        $desk->fixture('lively.php');
        $desk->write('list', implode(array_map(fn(string $fault): string => "/lively.php?fault=$fault\n", $faults)));
    }

    private function bisects(Desk $desk): void
    {
        $this->listFaults($desk, 'functions');
        $bisect = $desk->tusk('bisect', '--json', '-d', 'tusk.exclude=phase', ...self::SHORT);
        ['functions' => $functions, 'exclude' => $exclude, 'remaining' => $remaining] = $bisect->json(1);
        $bisect->expectEqual([array_column($functions, 'name'), $remaining], [['first', 'second'], null]);
        $bisect->expect(str_starts_with($exclude, 'phase,'), "the user's exclusion is lost");
        $bisect->expect((bool) preg_match('/^Run 3, with \d+ of \d+ functions/m', $bisect->errors()), 'no progress');
        $setting = 'tusk.exclude="' . addcslashes($exclude, '"$\\') . '"';
        $desk->tusk('check', '-d', $setting, ...self::SHORT)->expectEnd(0, 'Same');
    }

    private function cleansUp(Desk $desk): void
    {
        $desk->write('list', '/');
        $desk->write('index.php', '<?php
            file_put_contents(__DIR__ . "/draft", getmypid() . "\n" . php_ini_scanned_files());
            rename(__DIR__ . "/draft", __DIR__ . "/worker");
            sleep(100);');
        $check = $desk->start([$desk->tusk, 'check', '--php', $desk->php, ...self::SITE]);
        $check->waitUntil(fn(): bool => is_file("$desk->directory/worker"))->signal(SIGTERM)->expectEnd(128 + SIGTERM);
        [$worker, $settings] = explode("\n", $desk->read('worker'));
        $check->expect(str_ends_with($settings, '/tusk.ini') && !is_dir(dirname($settings)), 'its directory stays');
        // A worker that has been killed may need a moment to go.
        $isAlive = fn(): bool => (string) @file_get_contents("/proc/$worker/cmdline") !== '';
        $desk->start(['sleep', '5'])->waitUntil(fn(): bool => !$isAlive())->signal(SIGTERM);
        $check->expect(!$isAlive(), 'its worker stays');
    }
}
