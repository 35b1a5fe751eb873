<?php

declare(strict_types=1);

namespace Tusk\Tests\Server;

use Tusk\Process\Process;

/** A temporary directory with a scenario's files. */
final class Site
{
    /** Opcache tells versions of a file apart by whole seconds, so each one gets a time of its own. */
    private int $clock = 1_000_000_000;

    public function __construct(public readonly string $directory)
    {
        mkdir($directory, 0700);
    }

    public function path(string $name): string
    {
        return "$this->directory/$name";
    }

    public function addFixture(string $fixture, string $below = '.'): void
    {
        foreach (glob(dirname(__DIR__) . "/fixtures/$fixture/*") as $file) {
            $this->write("$below/" . basename($file), file_get_contents($file));
        }
    }

    public function read(string $name): string
    {
        return (string) @file_get_contents($this->path($name));
    }

    /** Atomically, as a deployment would. */
    public function write(string $name, string $text): void
    {
        $path = $this->path($name);
        is_dir(dirname($path)) || mkdir(dirname($path), recursive: true);
        file_put_contents("$path.new", $text);
        touch("$path.new", $this->clock++);
        rename("$path.new", $path);
    }

    public function copy(string $from, string $to): void
    {
        $this->write($to, $this->read($from));
    }

    public function edit(string $name, string $old, string $new): void
    {
        Failure::unless(str_contains($this->read($name), $old), "$name lacks $old");
        $this->write($name, str_replace($old, $new, $this->read($name)));
    }

    public function link(string $name, string $target): void
    {
        symlink($target, $this->path("$name.new"));
        rename($this->path("$name.new"), $this->path($name));
    }

    /** Builds a C file of native/ into a library, and returns its path. */
    public function compile(string $name, string ...$flags): string
    {
        $library = $this->path("$name.so");
        $source = dirname(__DIR__) . "/native/$name.c";
        $command = ['cc', '-shared', '-fPIC', '-Wall', '-Werror', ...$flags, $source, '-o', $library];
        Failure::unless((new Process($command))->wait() === 0, "$name.c does not compile");
        return $library;
    }

    /** Builds a PHP extension of native/. */
    public function compileExtension(string $name, string $version): string
    {
        $php = realpath(Server::built($version, 'php'));
        $config = dirname($php) . '/' . str_replace('php', 'php-config', basename($php));
        return $this->compile($name, ...explode(' ', trim(Process::outputOf([$config, '--includes']))));
    }

    public function remove(): void
    {
        Process::outputOf(['rm', '-rf', $this->directory]);
    }
}
