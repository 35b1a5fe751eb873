<?php

declare(strict_types=1);

namespace Tusk\Generator\Fuzz;

use Tusk\Generator\Program\ProgramBuilder;
use Tusk\Paths\Builds;
use Tusk\Process\Process;

/** The interpreter and the subject in one configuration. */
final class Comparison
{
    private const TRAINING_SECONDS = 10.0;
    /** The C library's, which overwrites freed memory. Tracking keeps memory_limit in force. */
    private const POISONING_ALLOCATOR = [
        'USE_ZEND_ALLOC' => '0', 'USE_TRACKED_ALLOC' => '1', 'MALLOC_PERTURB_' => '165',
        'GLIBC_TUNABLES' => 'glibc.malloc.tcache_count=0',
    ];

    public readonly Engine $reference;
    public readonly Engine $subject;
    private int $files = 0;

    /** @param string $directory private to this comparison while it is in use */
    public function __construct(
        public readonly Configuration $configuration,
        private readonly Options $options,
        private readonly string $directory,
    ) {
        $this->reference = $this->engine('reference', $configuration->referenceCommand());
        $command = [...$configuration->subjectCommand("$directory/run/program"), "-dtusk.log=$directory/run/tusk.log"];
        if ($configuration->startsFromProfile) {
            $command[] = "-dtusk.profile=$directory/profile";
        }
        $this->subject = $this->engine('subject', $command);
        @mkdir("$directory/run");
    }

    /**
     * Saves a profile of the programs for the subject to start from. Equal functions of different programs
     * share an entry, so parts of it mislead.
     *
     * @param array<string> $programs
     */
    public function train(array $programs): void
    {
        $profile = "$this->directory/profile";
        $version = Builds::version($this->configuration->version);
        file_put_contents($profile, "tusk-profile 1 php $version\nend\n");
        foreach ([...$programs, '<?php Tusk\save_profile(' . var_export($profile, true) . ');'] as $code) {
            $this->subject->run($this->write($code), $this->requestsOf($code), self::TRAINING_SECONDS);
        }
        $this->finish();
        // A profile knows closures and top-level code by their file's name.
        $this->files = 0;
    }

    public function requestsOf(string $code): int
    {
        return preg_match('/^.*' . ProgramBuilder::REQUESTS_LABEL . '(\d+)/', $code, $match)
            ? (int) $match[1]
            : $this->configuration->requests;
    }

    /** Writes a program under a name that opcache has not seen. */
    public function write(string $code): string
    {
        $file = "$this->directory/run/program" . ++$this->files . '.php';
        file_put_contents($file, $code);
        return $file;
    }

    /**
     * Says why the interpreter's output is no reference, if it is none. PHP has use-after-free bugs of its own, mostly
     * around error handlers, which another allocator shows. And opcache's optimiser trusts declared types that the
     * engine does not enforce.
     */
    public function doubtAbout(string $file, Outcome $expected, Outcome $actual): ?string
    {
        $requests = $this->requestsOf(file_get_contents($file));
        $command = $this->configuration->referenceCommand();
        $other = $this->engine('other', [...$this->options->wrapper, ...$command], self::POISONING_ALLOCATOR)
            ->run($file, $requests, $this->options->timeoutSeconds);
        if ($other->fault !== null || $other->output !== $expected->output) {
            return 'its output depends on the allocator';
        }
        $line = $actual->fault === null ? $actual->firstLineUnlike($expected) : null;
        if ($line === null || !$this->configuration->opcache) {
            return null;
        }
        $plain = $this->engine('other', [...$command, '-dopcache.optimization_level=0'])
            ->run($file, $requests, $this->options->timeoutSeconds);
        return $plain->line($line) !== $expected->line($line) ? "opcache's optimiser alone changes that line" : null;
    }

    /** Ends both processes, and returns the lines of Tusk's log. */
    public function finish(): string
    {
        $this->reference->stop();
        $this->subject->finish();
        $log = (string) @file_get_contents("$this->directory/run/tusk.log");
        Process::outputOf(['find', "$this->directory/run", '-mindepth', '1', '-delete']);
        return $log;
    }

    /**
     * @param list<string> $command
     * @param array<string, string> $environment
     */
    private function engine(string $name, array $command, array $environment = []): Engine
    {
        // Programs write the files that they include into the temporary directory.
        $environment += ['TMPDIR' => "$this->directory/run"];
        return new Engine($command, "$this->directory/$name", $this->options->memoryCapMegabytes, $environment);
    }
}
