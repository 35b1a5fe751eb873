<?php

declare(strict_types=1);

namespace Tusk\Tests\Corpus\Suites;

use Tusk\Process\Limits;
use Tusk\Process\Process;
use Tusk\Tests\Corpus\Php;
use Tusk\Tests\Corpus\Program;
use Tusk\Tests\Corpus\Snapshot;
use Tusk\Tests\Corpus\Transcript;

/** Runs a suite in one PHPUnit process, in a copy of its source. */
final class SuiteRunner implements Program
{
    private const SECONDS = 900;
    /** PHPUnit's statuses for success, failures and errors. */
    private const ORDERLY_ENDS = [0, 1, 2];

    /** Figures of memory use may differ under Tusk, so both sides get one that never changes. */
    private const SETTINGS = ['display_errors=stderr', 'log_errors=0', 'disable_functions=memory_get_usage'];
    private const STAND_IN = 'if (!function_exists("memory_get_usage")) { function memory_get_usage() { return 1; } }';

    private string $directory;
    /** Tests write beside themselves. */
    private Snapshot $tests;

    public function __construct(private readonly Suite $suite)
    {
    }

    public function packages(): array
    {
        return ['phpunit', 'composer', 'dpkg-dev', ...$this->suite->packages, ...array_values($this->suite->libraries)];
    }

    public function extensions(): array
    {
        return ['dom', 'mbstring', 'xmlwriter'];
    }

    public function isShuffled(): bool
    {
        return false;
    }

    public function prepare(string $directory): void
    {
        $this->directory = $directory;
        $source = trim(Process::outputOf([dirname(__DIR__, 2) . '/fetch-source', $this->suite->source]));
        Process::outputOf(['cp', '-a', $source, "$directory/source"]);
        $this->addLibrariesTo("$directory/source/vendor");
        $this->tolerateDeprecations("$directory/source/phpunit.xml.dist");
        $this->tests = new Snapshot(rtrim("$directory/source/{$this->suite->directory}", '/'), "$directory/pristine");
    }

    public function run(Php $php, int $seed): Transcript
    {
        $this->tests->restore();
        $home = "$this->directory/home";
        Process::outputOf(['rm', '-rf', $home]);
        mkdir($home);
        $report = "$this->directory/junit.xml";
        file_put_contents($report, '');

        $process = new Process(
            [...$php->command('php', self::SETTINGS), ...$this->phpunit($report)],
            new Limits(self::SECONDS),
            Process::CAPTURED,
            [
                'HOME' => $home, 'TMPDIR' => $home, 'XDG_CACHE_HOME' => "$home/.cache", 'LC_ALL' => 'C.UTF-8',
                'COMPOSER_ALLOW_SUPERUSER' => '1', 'SYMFONY_DEPRECATIONS_HELPER' => 'disabled',
            ],
            "$this->directory/source",
        );
        $status = $process->wait();
        $results = JunitReport::results($report);
        if (in_array($status, self::ORDERLY_ENDS, true) && preg_grep('/^passed/', $results)) {
            return new Transcript($results);
        }
        $lastWords = substr($process->output(), -400) . substr($process->errors(), -600);
        return new Transcript($results, "PHPUnit {$process->ending()}, after:\n$lastWords");
    }

    /** The source's own autoloader comes first, and so wins over an installed copy of the library. */
    private function addLibrariesTo(string $vendor): void
    {
        rename("$vendor/autoload.php", "$vendor/source.php");
        $code = "<?php\n" . self::STAND_IN . "\nrequire_once __DIR__ . '/source.php';\n";
        foreach (array_keys($this->suite->libraries) as $path) {
            $code .= "require_once '$path/autoload.php';\n";
        }
        file_put_contents("$vendor/autoload.php", $code);
    }

    /** Debian's libraries are older than the newest PHP, on which their tests would otherwise stop early. */
    private function tolerateDeprecations(string $configuration): void
    {
        $strict = 'convertDeprecationsToExceptions="true"';
        file_put_contents($configuration, str_replace($strict, '', file_get_contents($configuration)));
    }

    /** @return list<string> */
    private function phpunit(string $report): array
    {
        $groups = $this->suite->excludedGroups;
        return [
            '/usr/bin/phpunit', "--log-junit=$report", '--colors=never', '--do-not-cache-result', '--no-coverage',
            // It names each test as it starts, and so the one that crashed.
            '--debug',
            ...$groups === [] ? [] : ['--exclude-group=' . implode(',', $groups)],
            ...(array) $this->suite->directory,
        ];
    }
}
