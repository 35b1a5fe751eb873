<?php

declare(strict_types=1);

namespace Tusk\Tests\Cli;

/** Whether `tusk explain` finds the lines that cost most, and says the truth of them. */
final class FindingTests
{
    private const WORKLOADS = Desk::ROOT . '/bench/workloads';
    private const CHURN = 'function churn($n) { for ($sum = 0; $n > 0; $n--) $sum = ($sum * 31 + $n) % 1009; }';

    /** @return iterable<string, \Closure> */
    public function tests(): iterable
    {
        foreach (glob(self::WORKLOADS . '/remedies/*.php') as $program) {
            yield 'the known cost comes first in ' . basename($program) => fn(Desk $desk)
                => $this->findsKnownCost($desk, realpath($program));
        }
        foreach (['without opcache' => [], 'with opcache' => Desk::OPCACHE] as $how => $settings) {
            yield "built-ins and helpers are charged to their lines $how" => fn(Desk $desk)
                => $this->chargesLines($desk, $settings);
        }
        yield 'remarks are true, and do not contradict each other' => $this->remarksAgree(...);
        yield 'a function above the limit on size has its time and its reason' => function (Desk $desk): void {
            $script = $desk->write('a.php', '<?php ' . self::CHURN . ' churn(30000000);');
            $explain = $desk->tusk('explain', '--json', '-d', 'tusk.max_function_size=7', $script);
            ['findings' => [$finding], 'milliseconds' => $time] = $explain->json();
            $explain->expectEqual([$finding['function'], $finding['cause']], ['churn', 'interpreted'])
                ->expect(str_contains($finding['text'], 'more than tusk.max_function_size'), 'no reason')
                ->expect($finding['milliseconds'] > array_sum($time) / 2, 'its time is missing');
        };
        yield 'a full cache is named as the reason' => $this->namesFullCache(...);
        yield 'a long string is cut between characters' => function (Desk $desk): void {
            $script = $desk->write('a.php', '<?php for ($i = 0; $i < 9999; $i++) $text = "x' . str_repeat('€', 200)
                . '" . $i;  $text = "' . str_repeat('€', 200) . '" . $i;');
            $run = $desk->tusk('run', '-d', 'tusk.inspect_file=dump.json', '-d', 'tusk.threshold=100', $script);
            $lines = json_decode($desk->read('dump.json'), true)['functions'][0]['source'];
            $listing = json_encode($lines, JSON_UNESCAPED_UNICODE);
            $run->expect(substr_count($listing, '€\"...') === 2 && str_ends_with($lines[0]['text'], '€'), $listing);
        };
    }

    private function findsKnownCost(Desk $desk, string $program): void
    {
        $source = file_get_contents($program);
        preg_match('~// Finding: (.*)~', $source, $marker, PREG_OFFSET_CAPTURE);
        $explain = $desk->tusk('explain', '--json', self::WORKLOADS . '/support/remedy.php', '--', $program, 'before');
        [$first] = $explain->json()['findings'];
        $line = substr_count($source, "\n", 0, $marker[0][1]) + 1;
        $explain->expectEqual([$first['file'], $first['line']], [$program, $line])
            ->expect(str_contains($first['text'], $marker[1][0]) && $first['remedy'] !== '', 'it has another cause');
    }

    /** @param list<string> $settings */
    private function chargesLines(Desk $desk, array $settings): void
    {
        $explain = $desk->tusk('explain', '--json', '--top=3', ...[...$settings, $desk->fixture('costs.php')]);
        $found = array_map(
            fn(array $each): array => [$each['line'], $each['cause'], array_column($each['callers'], 'name')],
            array_column($explain->json()['findings'], null, 'function'),
        );
        ksort($found);
        $explain->expectEqual($found, [
            'Shop\flatten' => [$desk->lineOf('costs.php', 'array_merge'), 'builtin', ['{main}']],
            'Shop\hashes' => [$desk->lineOf('costs.php', '$text . $i'), 'string', ['{main}']],
            'Shop\isKnown' => [$desk->lineOf('costs.php', 'in_array'), 'builtin', ['Shop\distinct', '{main}']],
        ]);
        $regions = array_column($explain->json()['functions'], 'regions');
        $explain->expect(count(array_filter($regions)) === 3, 'they are not compiled');
    }

    private function remarksAgree(Desk $desk): void
    {
        $script = $desk->write('a.php', '<?php
            class A { function of($n) { return $n + 1; } }
            class B { function of($n) { return $n + 2; } }
            function apply(array $rows, array $rules) {
                foreach ($rows as $row) { $n = $row->n; foreach ($rules as $rule) $n = $rule->of($n); }
            }
            $rows = array_fill(0, 5000, (object) ["n" => 1]);
            for ($round = 0; $round < 40; $round++) apply($rows, [new A, new B, new A, new B, new A, new B]);');
        $explain = $desk->tusk('explain', '--json', $script, 'apply');
        [$function] = $explain->json()['functions'];
        $callees = array_column($function['calls'], 'callee');
        sort($callees);
        $explain->expectEqual($callees, ['A::of', 'B::of']);
        $remarks = implode("\n", array_column($function['remarks'], 'text'));
        $explain->expect(str_contains($remarks, 'first value') && !str_contains($remarks, 'undefined'), $remarks);
    }

    private function namesFullCache(Desk $desk): void
    {
        $body = str_repeat('$list[$n & 7] = "a$n" . count($list);', 10);
        $filler = fn(int $number): string => "function f$number(\$n, \$list) { $body }
            for (\$i = 0; \$i < 300; \$i++) f$number(\$i, []);";
        $fillers = implode("\n", array_map($filler, range(1, 150)));
        $script = $desk->write('a.php', "<?php $fillers " . self::CHURN . ' churn(30000000);');
        $explain = $desk->tusk('explain', '-d', 'tusk.cache_size=1M', $script, 'churn')
            ->expectEnd(0, 'raise tusk.cache_size', 'It runs in the interpreter, since the code cache is full');
        $explain->expect(!str_contains($explain->output(), 'often enough'), 'it gives a wrong reason');
    }
}
