<?php

declare(strict_types=1);

namespace Tusk\Bench;

use Tusk\Paths\Paths;
use Tusk\Process\Process;

/** Counts the instructions of a PHP on x86-64. */
final class ValgrindCounter implements Counter
{
    private const COMPILER = [
        'gcc', '-O2', '-Wall', '-fno-stack-protector', '-fno-builtin', '-fno-pie', '-no-pie', '-static',
        '-nodefaultlibs', '-nostartfiles', '-u', '_start', '-Wl,--build-id=none',
        '-DVGA_amd64=1', '-DVGO_linux=1', '-DVGP_amd64_linux=1',
        '-DINSTRUCTIONS_PER_NANOSECOND=' . self::INSTRUCTIONS_PER_NANOSECOND,
    ];
    private const PRELOADED_CORE = '/usr/libexec/valgrind/vgpreload_core-amd64-linux.so';

    private readonly string $directory;

    public function __construct()
    {
        $source = Paths::root() . '/tools/counter/counter.c';
        $identity = md5(serialize([md5_file($source), md5_file(self::PRELOADED_CORE), self::COMPILER]));
        $this->directory = Paths::cache() . "/counter/$identity";
        if (!is_file("$this->directory/counter-amd64-linux")) {
            $this->build($source);
        }
    }

    public function prefix(): array
    {
        return [
            'env', "VALGRIND_LIB=$this->directory", 'WORKLOAD_COUNTED=1', 'valgrind', '--tool=counter', '--quiet',
            '--vgdb=no',
            // Valgrind takes shared memory for a file, whose code it would not expect to change.
            '--smc-check=all',
            // A block that reaches across a branch may hold instructions that are not executed.
            '--vex-guest-chase=no',
            '--px-default=sp-at-mem-access',
        ];
    }

    private function build(string $source): void
    {
        $ask = static fn (string ...$options): array
            => explode(' ', trim(Process::outputOf(['pkg-config', ...$options, 'valgrind'])));
        is_dir($this->directory) || mkdir($this->directory, recursive: true);
        copy(self::PRELOADED_CORE, "$this->directory/" . basename(self::PRELOADED_CORE));
        $unfinished = "$this->directory/" . bin2hex(random_bytes(4));
        Process::outputOf([
            ...self::COMPILER, '-Wl,-Ttext-segment=' . $ask('--variable=valt_load_address')[0], $source,
            ...$ask('--cflags', '--libs'), '-lgcc-sup-amd64-linux', '-o', $unfinished,
        ]);
        rename($unfinished, "$this->directory/counter-amd64-linux");
    }
}
