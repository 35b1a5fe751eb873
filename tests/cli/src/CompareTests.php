<?php

declare(strict_types=1);

namespace Tusk\Tests\Cli;

/** `tusk check` and `tusk bisect`. The fixture differs.php stands in for a miscompiled program. */
final class CompareTests
{
    /** @return iterable<string, \Closure> */
    public function tests(): iterable
    {
        yield 'check finds a sound program the same' => function (Desk $desk): void {
            $check = $desk->tusk('check', '--json', $desk->fixture('planted.php'));
            $verdict = $check->json();
            $check->expect($verdict['same'] && $verdict['translations'] > 0, 'wrong verdict');
        };
        yield 'check says when nothing was compiled' => function (Desk $desk): void {
            $script = $desk->write('a.php', '<?php for ($i = 0; $i < 15; $i++) echo $i;');
            $desk->tusk('check', $script)->expectEnd(0, 'nothing ran often enough');
            $desk->tusk('check', '--eager', $script)->expectEnd(0, 'Translations made');
        };
        yield 'check shows the line that differs' => function (Desk $desk): void {
            $desk->tusk('check', $desk->fixture('differs.php'))
                ->expectEnd(1, 'line 2 of standard output', 'interpreter: "right', 'Tusk:        "wrong');
        };
        yield 'check refuses a program that is not repeatable' => function (Desk $desk): void {
            $desk->tusk('check', $desk->write('a.php', '<?php echo hrtime(true);'))->expectRefusal('repeatable');
        };
        yield 'bisect names the functions and the pass' => function (Desk $desk): void {
            $script = $desk->fixture('differs.php');
            $bisect = $desk->tusk('bisect', '--json', '--', $desk->php, $script);
            ['functions' => $functions, 'passes' => $passes] = $bisect->json(1);
            $names = array_column($functions, 'name');
            sort($names);
            $bisect->expectEqual([$names, $passes], [['callee', 'caller'], ['inlining']]);
            $bisect->expect(str_contains($bisect->errors(), 'with all but 2 functions: same'), 'no progress');
        };
        yield "bisect's advice removes the difference" => function (Desk $desk): void {
            $script = $desk->fixture('differs.php');
            $bisect = $desk->tusk('bisect', '--', 'sh', '-c', '"$0" "$1"', $desk->php, $script)->expectEnd(1);
            $bisect->expect((bool) preg_match('/set (tusk.exclude=.*)/', $bisect->output(), $advice), 'no advice');
            $desk->loadTusk($advice[1]);
            $desk->tusk('check', $script)->expectEnd(0, 'Same', 'Translations made');
        };
        yield 'bisect finds a sound program the same' => function (Desk $desk): void {
            $desk->tusk('bisect', '--', $desk->php, $desk->fixture('planted.php'))->expectEnd(0, 'Same');
        };
    }
}
