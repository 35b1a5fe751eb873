<?php

declare(strict_types=1);

namespace Tusk\Tests\Corpus\Web;

use Tusk\Process\Limits;
use Tusk\Process\Process;
use Tusk\Tests\Corpus\Snapshot;

/** An application that is set up in a directory, with its database server if it has one. */
final class Instance
{
    private readonly Snapshot $pristine;
    private ?Process $service = null;

    /** @param string $directory must not exist yet; a copy is kept beside it */
    public function __construct(private readonly Application $application, public readonly string $directory)
    {
        Process::outputOf(["$application->path/setup", $directory]);
        $this->pristine = new Snapshot($directory, "$directory.pristine");
    }

    /** Brings back the files and data that the setup left, and starts the database. */
    public function startAfresh(): void
    {
        $this->stop();
        $this->pristine->restore();
        $specification = $this->application->specification;
        if (isset($specification['service'])) {
            $command = ["{$this->application->path}/{$specification['service']}", $this->directory];
            $this->service = new Process($command, new Limits(seconds: null));
            $this->service->awaitListening("unix://$this->directory/{$specification['socket']}");
        }
    }

    public function stop(): void
    {
        $this->service?->kill();
    }

    public function documentRoot(): string
    {
        return "$this->directory/www";
    }

    /** @return string the script that a web server would run for the path, from the document root */
    public function scriptFor(string $path): string
    {
        $script = str_ends_with($path, '/') ? "{$path}index.php" : $path;
        $exists = $path !== '/' && str_ends_with($script, '.php') && is_file($this->documentRoot() . $script);
        return $exists ? $script : "/{$this->application->specification['script']}";
    }
}
