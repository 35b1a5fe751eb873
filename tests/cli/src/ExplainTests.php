<?php

declare(strict_types=1);

namespace Tusk\Tests\Cli;

final class ExplainTests
{
    /** @return iterable<string, \Closure> */
    public function tests(): iterable
    {
        foreach (['without opcache' => [], 'with opcache' => Desk::OPCACHE] as $how => $settings) {
            yield "names the planted lines $how" => function (Desk $desk) use ($settings): void {
                $script = $desk->fixture('planted.php');
                $this->expectPlantedLines($desk, $desk->tusk('explain', '--compiler', ...[...$settings, $script]));
            };
        }
        yield 'CRLF and Latin-1 change nothing' => function (Desk $desk): void {
            $source = file_get_contents($desk->fixture('planted.php'));
            $script = $desk->write('planted.php', strtr($source, ["\n" => "\r\n", 'prices' => "pr\xe9is"]));
            $this->expectPlantedLines($desk, $desk->tusk('explain', '--compiler', $script));
            $desk->tusk('explain', '--json', $script)->json();
        };
        yield 'explains one function, as JSON' => $this->explainsOneFunction(...);
        yield 'says why a call is not inlined' => function (Desk $desk): void {
            $desk->tusk('explain', '-d', 'tusk.disable_passes=inlining', $desk->fixture('planted.php'), 'taxes')
                ->expectEnd(0, 'Shop\tax is not inlined at line', ': inlining is off');
        };
        yield 'names a guard that fails' => function (Desk $desk): void {
            // The interpreter would not enter the code of a much shorter function.
            $script = $desk->write('a.php', '<?php function f($n) { return ($n + 1) * ($n + 2) * ($n + 3); }
                for ($i = 0; $i < 201000; $i++) f($i < 200000 ? 1 : 0.5);');
            $desk->tusk('explain', '--compiler', '-d', 'tusk.exclude={main}', $script)
                ->expectEnd(0, 'Guards that fail', '$n is float instead of int at line 1');
        };
        yield 'charges built-ins to their caller' => function (Desk $desk): void {
            $script = $desk->write('a.php', '<?php password_hash("a", PASSWORD_BCRYPT, ["cost" => 11]);');
            $explain = $desk->tusk('explain', '--json', $script);
            $time = $explain->json()['functions'][0]['milliseconds'];
            $explain->expect($time['builtins'] > array_sum($time) / 2, 'the time has gone elsewhere');
        };
        yield 'says when nothing is hot' => function (Desk $desk): void {
            $desk->tusk('explain', $desk->write('a.php', '<?php'))->expectEnd(0, 'Nothing has run often enough');
        };
        yield "reads a server's dump" => function (Desk $desk): void {
            $desk->loadTusk('tusk.inspect=1', 'opcache.file_update_protection=0');
            $desk->fixture('planted.php');
            $page = $desk->write('page.php', '<?php file_exists("served")
                ? file_put_contents("dump.JSON", Tusk\dump()) : touch("served") && require "planted.php";');
            $desk->start(["$desk->php-cgi", '-T', '2', $page])->finish()->expectEnd(0);
            $this->expectPlantedLines($desk, $desk->tusk('explain', '--compiler', 'dump.JSON'));
        };
    }

    private function expectPlantedLines(Desk $desk, Run $explain): void
    {
        $explain->expectEnd(0, "Shop\\total  $desk->directory/planted.php:");
        $explain->expectEnd(0, "\$total turns from int to float at line {$desk->lineOf('planted.php', '*= 0.9')}\n");
        $classes = "/->cents\(\) meets more than \d+ classes .* at line {$desk->lineOf('planted.php', '->cents')}\n/";
        $explain->expect((bool) preg_match($classes, $explain->output()), 'the call site is not named');
    }

    private function explainsOneFunction(Desk $desk): void
    {
        $explain = $desk->tusk('explain', '--json', $desk->fixture('planted.php'), 'TAXES');
        $functions = $explain->json()['functions'];
        $explain->expectEqual(array_column($functions, 'name'), ['Shop\taxes']);
        [$call] = $functions[0]['calls'];
        $explain->expectEqual(
            [$call['callee'], $call['line'], $call['inlined']],
            ['Shop\tax', $desk->lineOf('planted.php', '+= tax('), true],
        );
        $explain->expectEqual($functions[0]['regions'][0]['kind'], 'optimized');
        $causes = array_diff(array_column($functions[0]['remarks'], 'kind'), ['guard']);
        $explain->expect($causes === [], 'a function with steady types has got a remark');
    }
}
