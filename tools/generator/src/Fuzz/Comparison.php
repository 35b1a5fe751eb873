<?php

declare(strict_types=1);

namespace Tusk\Generator\Fuzz;

/** The interpreter and the subject in one configuration. */
final class Comparison
{
    public readonly Engine $reference;
    public readonly Engine $subject;
    private int $files = 0;

    /** @param string $directory private to this comparison while it is in use */
    public function __construct(
        public readonly Configuration $configuration,
        private readonly Options $options,
        private readonly string $directory,
    ) {
        $cap = $options->memoryCapMegabytes;
        $this->reference = new Engine($configuration->referenceCommand(), "$directory/reference", $cap);
        $command = [...$configuration->subjectCommand(), "-dtusk.log=$directory/tusk.log"];
        $this->subject = new Engine($command, "$directory/subject", $cap);
    }

    /** Writes a program under a name that opcache has not seen. */
    public function write(string $code): string
    {
        $file = "$this->directory/" . ++$this->files . '.php';
        file_put_contents($file, $code);
        return $file;
    }

    /** The subject's first outcome that differs from the expected one, or else its last. */
    public function runSubject(string $file, Outcome $expected, float $seconds): Outcome
    {
        $left = $this->configuration->requests;
        do {
            $actual = $this->subject->run($file, $seconds);
        } while (--$left > 0 && $actual->faultAgainst($expected) === null);
        return $actual;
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
