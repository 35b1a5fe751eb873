<?php

declare(strict_types=1);

namespace Tusk\Tests;

use Tusk\Process\Process;

/** An empty directory that lasts as long as this object. */
final class ScratchDirectory
{
    public readonly string $path;

    public function __construct()
    {
        $this->path = sys_get_temp_dir() . '/tusk-test-' . bin2hex(random_bytes(8));
        mkdir($this->path, 0700);
    }

    public function __destruct()
    {
        Process::outputOf(['rm', '-rf', $this->path]);
    }
}
