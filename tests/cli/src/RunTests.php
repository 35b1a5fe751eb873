<?php

declare(strict_types=1);

namespace Tusk\Tests\Cli;

final class RunTests
{
    /** @return iterable<string, \Closure> */
    public function tests(): iterable
    {
        yield 'passes on arguments, input and the exit status' => function (Desk $desk): void {
            $arguments = ['--help', '-d', '--', '[1,2]', '', "a b\xff"];
            $command = [$desk->tusk, 'run', '--php', $desk->php, $desk->fixture('echo.php'), ...$arguments];
            $run = $desk->start($command, "in\0put")->finish()->expectEnd(7);
            $run->expectEqual(unserialize($run->output()), [$arguments, "in\0put", 'compiled']);
        };
        yield 'passes on a signal' => function (Desk $desk): void {
            $script = $desk->write('endless.php', '<?php echo "ready"; while (true);');
            $run = $desk->start([$desk->tusk, 'run', '--php', $desk->php, $script]);
            $run->waitUntil(fn(): bool => $run->output() === 'ready')->signal(SIGTERM);
            $run->finish()->expectEnd(128 + SIGTERM, 'ready');
        };
        yield 'does not load Tusk twice' => function (Desk $desk): void {
            $desk->loadTusk('tusk.enable=0');
            $run = $desk->tusk('run', $desk->fixture('echo.php'))->expectEnd(7, 'compiled');
            $run->expectEqual($run->errors(), '');
        };
        yield 'passes Tusk and its settings on to the PHPs that the script starts' => function (Desk $desk): void {
            $desk->write('child.php', '<?php echo json_encode([Tusk\status()["enabled"], ini_get("tusk.exclude")]);');
            $script = $desk->write('parent.php', '<?php passthru(escapeshellarg(PHP_BINARY) . " child.php");');
            $run = $desk->tusk('run', '-d', 'tusk.exclude={closure}', $script)->expectEnd(0, '[true,"{closure}"]');
            $run->expectEqual($run->errors(), '');
        };
        yield '-d sets a setting' => function (Desk $desk): void {
            $desk->tusk('run', '-d', 'tusk.enable=0', $desk->fixture('echo.php'))->expectEnd(7, 'interpreted');
        };
        yield '--version and --help' => function (Desk $desk): void {
            $desk->loadTusk();
            $version = $desk->php('-r', 'echo phpversion("tusk");')->output();
            $desk->start([$desk->tusk, '--version'])->finish()->expectEnd(0, "tusk $version\n");
            foreach (['run', 'doctor', 'bench', 'explain', 'report', 'check', 'bisect'] as $command) {
                $desk->start([$desk->tusk, '--help'])->finish()->expectEnd(0, "\n  $command ");
                $desk->tusk($command, '--help')->expectEnd(0, "Usage: tusk $command");
            }
        };
    }
}
