<?php

declare(strict_types=1);

namespace Tusk\Tests\Threads;

use Tusk\Tests\Server\Site;

/** The program in host/. */
final class Host extends Server
{
    /**
     * @param int $workerRequests for worker mode: the most that a script serves before it ends
     * @param int $scriptsPerThread after so many a thread ends, and a new one takes its place
     * @param bool $isConfined whether it runs under MemoryDenyWriteExecute
     */
    public function __construct(
        private readonly int $threads = self::THREADS,
        public readonly int $workerRequests = 0,
        private readonly int $scriptsPerThread = 0,
        private readonly int $stackKilobytes = 0,
        private readonly bool $isConfined = false,
    ) {
    }

    public function start(Setup $setup, Site $site, array $settings): void
    {
        $this->site = $site;
        $this->address = "unix://{$site->path('socket')}";
        @unlink($site->path('socket'));
        $command = [
            ...($setup->sanitizer ? Sanitizer::PREFIX : []),
            ...($this->isConfined ? ["$setup->programs/deny_write_execute"] : []),
            "$setup->programs/host", "-l{$site->path('socket')}", "-r$site->directory", "-t$this->threads",
            "-n$this->scriptsPerThread", "-s$this->stackKilobytes", "-dworker.most_requests=$this->workerRequests",
            ...($this->workerRequests > 0 ? ["-w{$site->path('worker.php')}"] : []),
            ...array_map(fn(string $setting): string => "-d$setting", $settings),
        ];
        // Each further arena of malloc's would look like a leak of 64 MB of addresses.
        $this->launch($command, ['MALLOC_ARENA_MAX' => '1'] + ($setup->sanitizer?->environment() ?? []));
    }

    public function processes(): array
    {
        return [$this->process->id];
    }

    public function faultOutsidePhp(): void
    {
        $this->signalAndAwait(SIGUSR2, 'host: recovered');
    }

    protected function greeting(): string
    {
        return 'host: started';
    }
}
