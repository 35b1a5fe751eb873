<?php

declare(strict_types=1);

namespace Tusk\Tests\Corpus;

use InvalidArgumentException;
use Tusk\Tests\Corpus\Suites\SuiteRunner;
use Tusk\Tests\Corpus\Web\Application;
use Tusk\Tests\Corpus\Web\Player;

/** The programs of the corpus. */
final class Catalogue
{
    /** @return array<string, Program> those that the options ask for, by name */
    public static function select(Options $options): array
    {
        $all = [];
        foreach (Application::all() as $application) {
            $all["apps/$application->name"] = new Player($application, $options->requests);
        }
        foreach (require __DIR__ . '/../suites.php' as $name => $suite) {
            $all["suites/$name"] = new SuiteRunner($suite);
        }

        $names = [];
        foreach ($options->patterns ?: [''] as $pattern) {
            $names += @preg_grep("~$pattern~", array_keys($all))
                ?: throw new InvalidArgumentException("no program matches '$pattern'");
        }
        return array_intersect_key($all, array_flip($names));
    }
}
