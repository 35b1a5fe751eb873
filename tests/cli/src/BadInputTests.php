<?php

declare(strict_types=1);

namespace Tusk\Tests\Cli;

/** Each gets one line that names the cause, and status 2. */
final class BadInputTests
{
    /** @return iterable<string, \Closure> */
    public function tests(): iterable
    {
        foreach (['run', 'bench', 'explain', 'report', 'check'] as $command) {
            yield "$command, with no such script" => function (Desk $desk) use ($command): void {
                $desk->tusk($command, 'nö such.php')->expectRefusal('cannot read nö such.php: No such file');
                $desk->tusk($command, 'conf.d')->expectRefusal('Is a directory');
                $desk->tusk($command)->expectRefusal('SCRIPT is required');
            };
        }
        yield 'a file that is not PHP' => function (Desk $desk): void {
            $desk->write('README.md', "# Use\n\n    <?php touch('ran');\n");
            foreach (['bench', 'explain', 'report', 'check'] as $command) {
                $desk->tusk($command, 'README.md')->expectRefusal('README.md is not a PHP script');
            }
            $desk->tusk('explain', $desk->write('a.php', '<?xml version="1.0"?>'))->expectRefusal('not a PHP script');
            $desk->tusk('explain', $desk->write('dump.txt', '{"tuskDump":1}'))->expectRefusal('--dump');
            $desk->tusk('check', $desk->write('tool', "#!/usr/bin/env php\r\n<?php\r\n"))->expectEnd(0, 'Same');
            $desk->tusk('check', $desk->write('page.php', '<p><?= 1 ?>'))->expectEnd(0, 'Same');
        };
        yield 'a wrong command line' => function (Desk $desk): void {
            $desk->tusk('fly')->expectRefusal('there is no command fly');
            $desk->tusk('doctor', '--fly')->expectRefusal('--fly');
            $desk->tusk('bench', '--runs', '0', 'a.php')->expectRefusal('--runs');
            $desk->tusk('bisect')->expectRefusal('COMMAND is required');
        };
        yield 'a PHP that has no matching build' => function (Desk $desk): void {
            // Away from build/, the command finds no extension.
            chmod($tusk = $desk->write('tusk', file_get_contents($desk->tusk)), 0755);
            $php = ['--php', $desk->php, '-d', 'extension_dir=/missing'];
            $desk->write('php.ini', '');
            $desk->start([$tusk, 'run', ...$php, $desk->write('a.php', '')])->finish()
                ->expectRefusal("Tusk is not built for PHP $desk->version");
        };
        yield 'a PHP that is none' => function (Desk $desk): void {
            foreach (['/missing/php' => 'cannot run /missing/php', 'true' => 'not a working PHP'] as $php => $cause) {
                $desk->start([$desk->tusk, 'run', '--php', $php, 'a.php'])->finish()->expectRefusal($cause);
                $desk->start([$desk->tusk, 'doctor', '--php', $php])->finish()->expectRefusal($cause);
            }
        };
        yield 'a setting that leaves Tusk off' => function (Desk $desk): void {
            $desk->tusk('explain', '-d', 'tusk.symbols=lldb', $desk->write('a.php', ''))->expectRefusal('tusk.symbols');
        };
        yield 'a script that does not parse' => function (Desk $desk): void {
            $desk->tusk('explain', $desk->write('a.php', '<?php if'))->expectRefusal('syntax error');
        };
        yield 'a function that is not hot' => function (Desk $desk): void {
            $desk->tusk('explain', $desk->fixture('planted.php'), 'absent')->expectRefusal('no function named absent');
        };
        yield 'a page that cannot be written' => function (Desk $desk): void {
            $desk->tusk('report', '-o', 'no/page.html', $desk->write('a.php', ''))->expectRefusal('cannot write no/');
        };
        yield 'a damaged dump' => $this->refusesDamagedDumps(...);
    }

    private function refusesDamagedDumps(Desk $desk): void
    {
        $desk->tusk('run', '-d', 'tusk.inspect_file=good.json', $desk->fixture('planted.php'))->expectEnd(0);
        $good = $desk->read('good.json');
        $with = fn(array $changes): string => json_encode($changes + json_decode($good, true));
        $damages = [
            ['', 'cut short'],
            [substr($good, 0, 5000), 'cut short'],
            ["Warning: x\n$good", 'not JSON at byte 1'],
            ['[1]', 'did not write it'],
            [str_repeat('[', 1_000_000), 'cut short'],
            [$with(['tuskDump' => 99]), 'format 99'],
            [$with(['functions' => []]), 'a function that it does not have'],
            [$with(['frames' => [[0, -1, 0, false, 'loops']]]), 'a frame that it does not have'],
            [$with(['samples' => [[9999, 'engine', 'ADD', 1]]]), 'a frame that it does not have'],
            [$with(['caches' => 'x']), 'damaged'],
        ];
        foreach ($damages as [$text, $cause]) {
            $desk->write('bad.json', $text);
            $desk->tusk('explain', 'bad.json')->expectRefusal($cause);
            $desk->tusk('report', 'bad.json')->expectRefusal($cause);
        }
        // As an editor on Windows saves it.
        $desk->write('saved.json', "\u{FEFF}$good\r\n");
        $desk->tusk('explain', 'saved.json')->expectEnd(0, $desk->tusk('explain', 'good.json')->output());
    }
}
