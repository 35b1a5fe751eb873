<?php

declare(strict_types=1);

namespace Tusk\Bench;

use Tusk\Process\Process;

/** Times real command-line tools from the start of PHP to its end, with PHP's default of no opcache. */
final class ShortRun
{
    public const PACKAGES = ['php-codesniffer', 'phpmd', 'php-parser', 'php-twig', 'php-xml'];
    private const TOOLS = [
        'phpcs' => ['/usr/bin/phpcs', '--standard=PSR12', '--report=csv', '/usr/share/php/Twig'],
        'phpmd' => ['/usr/bin/phpmd', '/usr/share/php/PhpParser/Node', 'text', 'cleancode,codesize,design,naming'],
    ];

    public function __construct(private readonly Options $options)
    {
    }

    /** @return array<string, float> */
    public function take(string $version): array
    {
        $figures = [];
        $contenders = Contender::lineUp($version, $this->options);
        foreach (self::TOOLS as $tool => $arguments) {
            $times = $outputs = [];
            for ($round = 0; $round < $this->options->rounds; $round++) {
                foreach ($contenders as $contender) {
                    // PHP's JIT is a part of opcache.
                    $opcache = ['-d', 'opcache.enable_cli=' . (int) ($contender->label === Contender::PEER)];
                    $command = [...$contender->command('php'), ...$opcache, ...$arguments];
                    [$times[$contender->label][], $outputs[]] = $this->time($command);
                }
            }
            if ($outputs[0] === '' || count(array_unique($outputs)) > 1) {
                throw new \RuntimeException("$tool prints nothing, or not always the same");
            }
            $baseline = array_shift($times);
            $figures["$tool: interpreter's CPU milliseconds"] = Measurement::median($baseline);
            foreach ($times as $label => $own) {
                $figures["$tool: speed-up of $label"] = Measurement::median(array_map(fdiv(...), $baseline, $own));
            }
        }
        return $figures;
    }

    /**
     * @param list<string> $command
     * @return array{float, string} CPU milliseconds and output
     */
    private function time(array $command): array
    {
        // phpmd keeps what it has parsed in the home directory.
        $home = "{$this->options->scratch}/home";
        Process::outputOf(['rm', '-rf', $home]);
        mkdir($home);
        $start = Process::cpuSecondsOfEnded();
        $process = new Process($command, $this->options->limits(), [1 => Process::CAPTURE], ['HOME' => $home]);
        $process->wait();
        return [1e3 * (Process::cpuSecondsOfEnded() - $start), $process->output()];
    }
}
