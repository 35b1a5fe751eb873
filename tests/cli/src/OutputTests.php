<?php

declare(strict_types=1);

namespace Tusk\Tests\Cli;

/** Where the commands and the extension write, and what happens if they cannot. */
final class OutputTests
{
    /** @return iterable<string, \Closure> */
    public function tests(): iterable
    {
        yield 'no option overwrites an input' => $this->sparesInputs(...);
        yield 'every command fails if its output is lost' => $this->failsIfOutputIsLost(...);
        yield 'a report can go to standard output' => function (Desk $desk): void {
            $report = $desk->tusk('report', '-o', '/dev/stdout', $desk->fixture('planted.php'))->expectEnd(0, '<h1>');
            $report->expect(!str_contains($report->output(), 'Wrote'), 'a message spoils the page');
        };
        yield 'a dump is private, and follows a link' => function (Desk $desk): void {
            symlink('dump.json', "$desk->directory/link");
            $run = $desk->tusk('run', '-d', 'tusk.inspect_file=link', $desk->fixture('planted.php'))->expectEnd(0);
            $run->expectEqual(filetype("$desk->directory/link"), 'link');
            $run->expectEqual(fileperms("$desk->directory/dump.json") & 0777, 0600);
        };
        yield 'a dump goes into a FIFO, but not for ever' => function (Desk $desk): void {
            posix_mkfifo("$desk->directory/fifo", 0600);
            $arguments = ['-d', 'tusk.inspect_file=fifo', $desk->fixture('planted.php')];
            $reader = $desk->start(['cat', 'fifo']);
            $desk->tusk('run', ...$arguments)->expectEnd(0);
            $reader->expect(isset($reader->json()['tuskDump']), 'it gets no dump');
            $unread = $desk->tusk('run', ...$arguments)->expectEnd(0);
            $unread->expect(str_contains($unread->errors(), 'Tusk cannot write'), 'the loss goes unsaid');
            $unread->expectEqual(filetype("$desk->directory/fifo"), 'fifo');
        };
        yield 'a profile heeds the umask, and stays private' => function (Desk $desk): void {
            $script = $desk->write('a.php', '<?php foreach ([0077, 0022] as $mask) {
                umask($mask); Tusk\save_profile("saved"); clearstatcache(); echo decoct(fileperms("saved")), " "; }');
            $desk->tusk('run', $script)->expectEnd(0, '100600 100600 ');
        };
    }

    private function sparesInputs(Desk $desk): void
    {
        $desk->fixture('planted.php');
        $desk->write('main.php', '<?php require "planted.php"; Tusk\save_profile("saved");');
        $desk->write('data.txt', 'data');
        $desk->tusk('run', '-d', 'tusk.inspect_file=dump.json', 'main.php')->expectEnd(0);
        symlink('main.php', "$desk->directory/soft");
        link("$desk->directory/main.php", "$desk->directory/hard");
        $contents = fn(): array => array_map($desk->read(...), ['main.php', 'planted.php', 'data.txt', 'dump.json']);
        $before = $contents();
        foreach (['main.php', 'soft', 'hard', 'planted.php', 'data.txt'] as $output) {
            $desk->tusk('report', '-o', $output, 'main.php', 'data.txt')->expectRefusal('would overwrite the input');
        }
        $desk->tusk('report', '-o', './dump.json', 'dump.json')->expectRefusal('would overwrite the input');
        $desk->tusk('run', '-d', 'tusk.inspect_file=soft', 'main.php')->expectRefusal('would overwrite the input');
        $merge = $desk->start([$desk->tusk, 'profile', 'merge', '-o', 'saved', 'saved']);
        $merge->finish()->expectEnd(0)->expectEqual($contents(), $before);
    }

    private function failsIfOutputIsLost(Desk $desk): void
    {
        $desk->write('a.php', '<?php function_exists("Tusk\save_profile") && Tusk\save_profile("saved");');
        $desk->tusk('run', 'a.php')->expectEnd(0);
        $onScript = ['--php', $desk->php, $desk->write('b.php', '<?php for ($i = 0; $i < 50000; $i++);')];
        $commands = [
            ['--help'], ['--version'], ['profile', 'show', 'saved'], ['doctor', '--json', '--php', $desk->php],
            ['bench', '--runs=1', ...$onScript], ['explain', ...$onScript], ['check', ...$onScript],
        ];
        posix_mkfifo("$desk->directory/fifo", 0600);
        $ways = [
            'Bad file descriptor' => 'exec "$@" >&-',
            'Broken pipe' => 'exec 3<>fifo 4>fifo 3<&-; exec "$@" >&4',
            'File too large' => 'exec prlimit --fsize=4096 "$@" >>full',
        ];
        $desk->write('full', str_repeat('x', 4096));
        foreach ($ways as $cause => $line) {
            foreach ($cause === 'Bad file descriptor' ? $commands : array_slice($commands, 0, 3) as $command) {
                $desk->start(['sh', '-c', $line, 'sh', $desk->tusk, ...$command])
                    ->expectRefusal("cannot write to standard output: $cause");
            }
        }
    }
}
