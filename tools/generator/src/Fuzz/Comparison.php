<?php

declare(strict_types=1);

namespace Tusk\Generator\Fuzz;

/** The interpreter and the subject in one configuration. */
final class Comparison
{
    private const TRAINING_SECONDS = 10.0;

    public readonly Engine $reference;
    public readonly Engine $subject;
    private int $files = 0;

    /** @param string $directory private to this comparison while it is in use */
    public function __construct(
        public readonly Configuration $configuration,
        private readonly Options $options,
        private readonly string $directory,
    ) {
        $limits = [$configuration->requests, $options->memoryCapMegabytes];
        $this->reference = new Engine($configuration->referenceCommand(), "$directory/reference", ...$limits);
        $command = [...$configuration->subjectCommand(), "-dtusk.log=$directory/tusk.log"];
        if ($configuration->startsFromProfile) {
            $command[] = "-dtusk.profile=$directory/profile";
        }
        $this->subject = new Engine($command, "$directory/subject", ...$limits);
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
        file_put_contents($profile, "tusk-profile 1 php {$this->configuration->version}\nend\n");
        foreach ([...$programs, '<?php Tusk\save_profile(' . var_export($profile, true) . ');'] as $code) {
            $this->subject->run($this->write($code), self::TRAINING_SECONDS);
        }
        $this->finish();
        // A profile knows closures and top-level code by their file's name.
        $this->files = 0;
    }

    /** Writes a program under a name that opcache has not seen. */
    public function write(string $code): string
    {
        $file = "$this->directory/" . ++$this->files . '.php';
        file_put_contents($file, $code);
        return $file;
    }

    /**
     * Whether the interpreter does the same with another allocator, which overwrites freed memory. PHP has
     * use-after-free bugs of its own, mostly around error handlers, and what those print is no reference.
     */
    public function isReferenceSound(string $file, Outcome $expected): bool
    {
        $engine = new Engine(
            [...$this->options->wrapper, ...$this->configuration->referenceCommand()],
            "$this->directory/second",
            $this->configuration->requests,
            $this->options->memoryCapMegabytes,
            ['USE_ZEND_ALLOC' => '0', 'MALLOC_PERTURB_' => '165', 'GLIBC_TUNABLES' => 'glibc.malloc.tcache_count=0'],
        );
        return $engine->run($file, $this->options->timeoutSeconds)->faultAgainst($expected) === null;
    }

    /** Ends both processes, and returns the lines of Tusk's log. */
    public function finish(): string
    {
        $this->reference->stop();
        $this->subject->finish();
        $log = (string) @file_get_contents("$this->directory/tusk.log");
        array_map(unlink(...), glob("$this->directory/*.*"));
        return $log;
    }
}
