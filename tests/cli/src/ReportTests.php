<?php

declare(strict_types=1);

namespace Tusk\Tests\Cli;

final class ReportTests
{
    private const MARKUP = '<script>document.title="run"</script><img src=x>&amp;';
    private const WCAG_AA_CONTRAST = 4.5;
    private const FIRST_FINDING = '//ol[@id="findings"]/li[1]';

    /** @return iterable<string, \Closure> */
    public function tests(): iterable
    {
        yield 'Chromium shows all parts, and source stays text' => $this->showsAllParts(...);
        yield 'a finding has its share, a remedy and a link to its line' => $this->linksFindings(...);
        yield 'a function that is not compiled has its source, and a failed run a notice' => $this->showsSource(...);
        yield "a library's page fits wide and narrow windows, and has contrast" => $this->fitsWindows(...);
        yield 'a function of thousands of lines makes a small page' => $this->staysSmall(...);
        yield 'the samples go to speedscope, with inlined frames' => $this->exportsSamples(...);
        yield 'comes from a dump that was made without tusk.inspect' => function (Desk $desk): void {
            $desk->loadTusk();
            $desk->fixture('planted.php');
            $desk->php('-r', 'require "planted.php"; file_put_contents("state", Tusk\dump());')->expectEnd(0);
            $report = $desk->tusk('report', '--dump', 'state')->expectEnd(0, 'Wrote tusk-report.html');
            foreach (['Shop\total', 'tusk.inspect=1', ' mov '] as $text) {
                $report->expect(str_contains($desk->read('tusk-report.html'), $text), "the page lacks: $text");
            }
        };
        yield 'comes from a dump of release 0.1.0' => function (Desk $desk): void {
            $dump = $desk->fixture('dump-0.1.0.json');
            $desk->tusk('explain', $dump)->expectEnd(0, 'Processor time', '$total turns from int to float', 'Regions');
            $this->browse($desk, $dump)->expectTexts([
                '//div[@class="source"]' => '$total *= 0.9;',
                '//div[@class="machine"]' => 'mulsd',
                '//svg//text' => 'line 17',
            ]);
        };
    }

    private function browse(Desk $desk, string ...$arguments): Browser
    {
        $desk->tusk('report', '-o', 'page.html', ...$arguments)->expectEnd(0);
        return new Browser($desk, 'page.html');
    }

    private function showsAllParts(Desk $desk): void
    {
        $source = strtr(file_get_contents($desk->fixture('planted.php')), [
            "\n" => "\r\n",
            '*= 0.9;' => "*= 0.9; /* caf\xe9 " . self::MARKUP . ' */',
            'echo $last' => "password_hash('" . self::MARKUP . "', PASSWORD_BCRYPT, ['cost' => 12]); echo \$last",
        ]);
        $browser = $this->browse($desk, $desk->write('<b>bold.php', $source));
        $browser->run->expectEqual($browser->text('//head/title'), "Tusk report: $desk->directory/<b>bold.php");
        $browser->run->expectEqual($browser->count('//script | //img | //b | //link | //*[@src]'), 0);
        $row = '//div[@class="listing"]/div[contains(p, "*= 0.9")]';
        $browser->expectTexts([
            self::FIRST_FINDING . '//pre' => self::MARKUP,
            '//div[@id="flame"]//a' => '{main} in <b>bold.php',
            '//table[@id="functions"]' => 'Shop\total',
            '//table[@id="caches"]' => 'hot code',
            '//table[@id="phases"]' => 'translate',
            '//details[@class="compiler"]//li' => '$total turns from int to float',
            '//svg[path[@class="back"]]//text' => "line {$desk->lineOf('planted.php', '->cents')}",
            '//div[@class="source"]' => "caf\u{FFFD} " . self::MARKUP,
            "$row/p" => "caf\u{FFFD} " . self::MARKUP,
            "$row/div[1]" => 'ASSIGN_OP $total, 0.9',
            "$row/div[2]" => 'Mul',
            "$row/div[3]" => 'mulsd',
        ]);
    }

    private function linksFindings(Desk $desk): void
    {
        $browser = $this->browse($desk, $desk->fixture('costs.php'));
        $remedies = ['in_array(' => 'isset($set[$value])', 'array_merge(' => '$all[] = $item', '$text . $i' => '.='];
        foreach ($remedies as $code => $remedy) {
            $finding = "(//ol[@id=\"findings\"]/li[contains(div/pre, '$code')])[1]";
            $anchor = substr($browser->text("$finding//a/@href"), 1);
            $browser->expectTexts([
                "$finding/p[@class='share']" => '% ',
                "$finding//p[@class='remedy']/code" => $remedy,
                "$finding//p[@class='dim']" => '{main} (costs.php:',
                "//div[@id='$anchor']/code" => $code,
                "//div[@id='$anchor']/span[1]" => '%',
            ]);
        }
        $call = '//div[@id="flame"]//div[a="distinct"]/div[a[@class="inlined"]="isKnown"]/div/a';
        $browser->expectTexts([$call => 'in_array()']);
        $browser->run->expectEqual($browser->count('//a[@href][not(substring(@href, 2) = //@id)]'), 0);
    }

    private function showsSource(Desk $desk): void
    {
        $script = $desk->write('a.php', '<?php function churn($n) {
                // A line without oplines.
                for ($sum = 0; $n > 0; $n--) $sum = ($sum * 31 + $n) % 1009;
            }
            churn(30000000);
            exit(3);');
        $this->browse($desk, '-d', 'tusk.exclude=churn', $script)->expectTexts([
            '//p[@class="notice"]' => 'The run was cut short',
            self::FIRST_FINDING => 'it is excluded from compiling',
            '//section[h3="churn"]/div[@class="source"]' => '// A line without oplines.',
        ]);
    }

    private function fitsWindows(Desk $desk): void
    {
        $workloads = Desk::ROOT . '/bench/workloads';
        $program = ["$workloads/support/worker.php", "$workloads/libraries/php_parser.php", '3'];
        $desk->tusk('report', '-o', 'page.html', ...[...$desk->forLibraries(), ...$program])->expectEnd(0);
        $desk->start(['tidy', '-quiet', '-errors', '--drop-empty-elements', 'no', 'page.html'])->expectEnd(0);
        $desk->fixture('measure.html');
        $browser = new Browser($desk, 'measure.html', '--allow-file-access-from-files');
        $results = json_decode($browser->text('//pre'), true);
        foreach (['1280 light' => false, '390 dark' => true] as $window => $isDark) {
            $result = $results[$window] ?? [];
            $browser->run->expectEqual([$result['isDark'] ?? null, $result['faults'] ?? null], [$isDark, []])
                ->expect($result['texts'] > 1000 && $result['labels'] > 10, "$window: the page lacks parts")
                ->expect($result['width'] <= (int) $window, "$window: it is {$result['width']} px wide")
                ->expect($result['contrast'] >= self::WCAG_AA_CONTRAST, "$window: contrast {$result['contrast']}");
        }
    }

    /** A browser's time goes by what it lays out, so that is counted in place of seconds. */
    private function staysSmall(Desk $desk): void
    {
        $line = fn(int $number): string => "if ((\$x + $number) & 2) \$x = (\$x * 3 + $number) % 1009;";
        $body = implode("\n", array_map($line, range(1, 3000)));
        $script = $desk->write('a.php', "<?php function long(\$x) {\n$body\nreturn \$x; }
            for (\$i = 0; \$i < 20000; \$i++) long(\$i);");
        $browser = $this->browse($desk, '-d', 'tusk.max_function_size=50000', $script);
        $browser->expectTexts([
            '//section[h3="long"]/details/div[@class="source"]' => '+ 2999)',
            '//section[h3="long"]//div[@class="machine"]' => 'imul',
        ]);
        $shown = $browser->count('//*[not(ancestor::details)]');
        $browser->run->expect($shown < 2000 && $browser->count('//*') < 25000, "it shows $shown elements, or has many");
    }

    private function exportsSamples(Desk $desk): void
    {
        $report = $desk->tusk('report', '--speedscope', 'samples.json', $desk->fixture('costs.php'))->expectEnd(0);
        $file = json_decode($desk->read('samples.json'), true);
        [$profile] = $file['profiles'];
        $report->expect(str_ends_with($file['$schema'], 'speedscope.app/file-format-schema.json'), 'no schema');
        $report->expectEqual(
            [$profile['type'], $profile['unit'], count($profile['samples']), array_sum($profile['weights'])],
            ['sampled', 'milliseconds', count($profile['weights']), $profile['endValue']],
        );
        $nameOf = fn(int $frame): string => $file['shared']['frames'][$frame]['name'];
        $stacks = array_map(fn(array $stack): array => array_map($nameOf, $stack), $profile['samples']);
        $wanted = ['{main} in costs.php', 'Shop\distinct', 'Shop\isKnown', 'in_array()'];
        $report->expect(in_array($wanted, $stacks, true), 'the stack of in_array() is missing');
        $desk->tusk('report', '--speedscope', 'costs.php', 'costs.php')->expectRefusal('would overwrite the input');
    }
}
