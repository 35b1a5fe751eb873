<?php

declare(strict_types=1);

namespace Tusk\Tests\Threads;

use Tusk\Tests\Server\Site;

/** Apache with the event MPM and the thread-safe mod_php, on loopback. */
final class Apache extends Server
{
    private const MODULES = '/usr/lib/apache2/modules';
    private const USER = 'www-data';

    /** @param string $directives more lines for httpd.conf */
    public function __construct(private readonly int $children = 1, private readonly string $directives = '')
    {
    }

    public function start(Setup $setup, Site $site, array $settings): void
    {
        $this->site = $site;
        $listen = stream_socket_get_name(stream_socket_server('tcp://127.0.0.1:0'), false);
        $this->address = "tcp://$listen";
        $site->write('php.ini', implode("\n", $settings) . "\n");
        $site->write('httpd.conf', $this->configuration($listen));
        // Apache will not serve as root.
        if (posix_geteuid() === 0) {
            chown($site->directory, self::USER);
            chown($site->path('tusk.log'), self::USER);
        }
        $command = ['/usr/sbin/apache2', '-f', $site->path('httpd.conf'), '-DFOREGROUND'];
        $this->launch($command, ['PHP_INI_SCAN_DIR' => '']);
    }

    public function processes(): array
    {
        $id = $this->process->id;
        preg_match_all('/\d+/', file_get_contents("/proc/$id/task/$id/children"), $children);
        return [$id, ...array_map(intval(...), $children[0])];
    }

    protected function greeting(): string
    {
        return 'resuming normal operations';
    }

    private function configuration(string $listen): string
    {
        [$modules, $user, $threads, $log] = [self::MODULES, self::USER, self::THREADS, self::LOG];
        $prefix = dirname(realpath(Setup::built('php')), 2);
        $threadsPerChild = intdiv($threads, $this->children);
        return <<<CONF
            ServerRoot {$this->site->directory}
            DocumentRoot {$this->site->directory}
            DefaultRuntimeDir {$this->site->directory}
            PidFile httpd.pid
            ErrorLog $log
            ServerName localhost
            Listen $listen
            User $user
            Group $user
            LoadModule mpm_event_module $modules/mod_mpm_event.so
            LoadModule authz_core_module $modules/mod_authz_core.so
            LoadModule php_module $prefix/lib/mod_php.so
            PHPIniDir {$this->site->directory}
            SetHandler application/x-httpd-php
            StartServers $this->children
            ThreadsPerChild $threadsPerChild
            MaxRequestWorkers $threads
            MinSpareThreads $threads
            $this->directives

            CONF;
    }
}
