<?php

declare(strict_types=1);

namespace Tusk\Bench;

use Tusk\Paths\Paths;
use Tusk\Process\Process;

/** Counts the instructions of a PHP that runs under QEMU. */
final class EmulatorCounter implements Counter
{
    private const COMPILER = [
        'gcc', '-O2', '-Wall', '-shared', '-fPIC', '-DINSTRUCTIONS_PER_NANOSECOND=' . self::INSTRUCTIONS_PER_NANOSECOND,
    ];

    private readonly string $plugin;

    public function __construct()
    {
        $source = Paths::root() . '/tools/counter/emulator_counter.c';
        $this->plugin = Paths::cache() . '/counter/' . md5(serialize([md5_file($source), self::COMPILER])) . '.so';
        if (!is_file($this->plugin)) {
            is_dir(dirname($this->plugin)) || mkdir(dirname($this->plugin), recursive: true);
            $unfinished = "$this->plugin." . getmypid();
            Process::outputOf([...self::COMPILER, $source, '-o', $unfinished]);
            rename($unfinished, $this->plugin);
        }
    }

    public function prefix(): array
    {
        return ['env', "QEMU_PLUGIN=$this->plugin", 'WORKLOAD_COUNTED=1'];
    }
}
