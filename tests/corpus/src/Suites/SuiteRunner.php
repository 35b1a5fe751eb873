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

    private const SETTINGS = [
        'display_errors=stderr', 'log_errors=0', 'disable_functions=memory_get_usage,get_loaded_extensions',
        // Opcache misses a change within the same second, so it must cache no file that is written during a run.
        'opcache.file_update_protection=2',
    ];
    /** Figures of memory use may differ under Tusk, and the list of extensions does, so both sides get the same. */
    private const STAND_INS = <<<'PHP'
        if (!function_exists('memory_get_usage')) {
            function memory_get_usage() { return 1; }
            function get_loaded_extensions($zend_extensions = false) {
                return $zend_extensions ? ['Zend OPcache'] : explode(',', file_get_contents(__DIR__ . '/extensions'));
            }
        }
        PHP;

    /** Of the last run. */
    public float $cpuSeconds = 0;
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
        // What has just been written is to be cached like the rest, however soon a run starts.
        $backdate = ['-exec', 'touch', '--no-dereference', '--date=1 hour ago', '{}', '+'];
        Process::outputOf(['find', "$directory/source", '-mmin', '-60', ...$backdate]);
        $this->tests = new Snapshot(rtrim("$directory/source/{$this->suite->directory}", '/'), "$directory/pristine");
    }

    public function run(Php $php, int $seed): Transcript
    {
        $this->tests->restore();
        file_put_contents("$this->directory/source/vendor/extensions", implode(',', $php->extensions()));
        $home = "$this->directory/home";
        Process::outputOf(['rm', '-rf', $home]);
        mkdir($home);
        $report = "$this->directory/junit.xml";
        file_put_contents($report, '');

        $command = [...$php->command('php', self::SETTINGS), ...$this->phpunit($report)];
        $before = Process::cpuSecondsOfEnded();
        $process = new Process(
            $command,
            new Limits(self::SECONDS),
            Process::CAPTURED,
            [
                'HOME' => $home, 'TMPDIR' => $home, 'XDG_CACHE_HOME' => "$home/.cache", 'LC_ALL' => 'C.UTF-8',
                'COMPOSER_ALLOW_SUPERUSER' => '1', 'SYMFONY_DEPRECATIONS_HELPER' => 'disabled',
            ],
            "$this->directory/source",
        );
        $status = $process->wait();
        $this->cpuSeconds = Process::cpuSecondsOfEnded() - $before;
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
        $code = "<?php\n" . self::STAND_INS . "\nrequire_once __DIR__ . '/source.php';\n";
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
