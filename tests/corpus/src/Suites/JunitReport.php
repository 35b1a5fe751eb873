<?php

declare(strict_types=1);

namespace Tusk\Tests\Corpus\Suites;

use SimpleXMLElement;

/** Reads what PHPUnit's --log-junit wrote. */
final class JunitReport
{
    /** A failed assertion quotes its subject, which may tell how long something took. */
    private const DURATION = '/\b\d+\.\d+(?= ?(seconds|ms)\b)/';

    /** @return array<string, string> each test's verdict, count of assertions, messages and output, by its name */
    public static function results(string $path): array
    {
        $report = filesize($path) > 0 ? simplexml_load_file($path, options: LIBXML_PARSEHUGE) : false;
        clearstatcache();
        $results = [];
        foreach ($report ? $report->xpath('//testcase') : [] as $test) {
            $name = "{$test['class']}::{$test['name']}";
            while (isset($results[$name])) {
                $name .= "'";
            }
            $results[$name] = self::describe($test);
        }
        return $results;
    }

    private static function describe(SimpleXMLElement $test): string
    {
        $verdict = $test->xpath('error|failure|warning|skipped') ? 'did not pass' : 'passed';
        $lines = ["$verdict, with {$test['assertions']} assertions"];
        foreach ($test->children() as $kind => $detail) {
            $lines[] = "$kind {$detail['type']}: " . preg_replace(self::DURATION, '#', (string) $detail);
        }
        return implode("\n", $lines);
    }
}
