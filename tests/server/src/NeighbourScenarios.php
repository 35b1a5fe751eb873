<?php

declare(strict_types=1);

namespace Tusk\Tests\Server;

use Tusk\Paths\Builds;

/** Beside extensions and settings that need to see, or to protect, the interpreter's work. */
final class NeighbourScenarios implements Scenarios
{
    private const ROUNDS = 30;

    public function __construct(private readonly string $xdebug)
    {
    }

    public function scenarios(string $version): iterable
    {
        yield 'an observer sees every call' => $this->observer(...);
        yield 'opcache.protect_memory' => fn(Pool $pool)
            => $this->standsDown($pool, ['opcache.protect_memory=1'], 'index.php', 'sum', 'opcache.protect_memory');
        if ($version !== Builds::SYSTEM) {
            return;
        }
        yield 'Xdebug covers every line' => fn(Pool $pool)
            => $this->standsDown($pool, $this->xdebugIn('coverage'), 'index.php?coverage', '"9":1', 'xdebug.mode');
        yield 'Xdebug traces every call' => fn(Pool $pool)
            => $this->standsDown($pool, $this->xdebugIn('trace'), 'index.php?trace', 'calls 60', 'xdebug.mode');
        yield 'Xdebug steps through every line' => $this->stepping(...);
        yield 'Tusk runs beside xdebug.mode=off' => $this->xdebugIsOff(...);
    }

    /** @return list<string> */
    private function xdebugIn(string $mode): array
    {
        return ["zend_extension=$this->xdebug", "xdebug.mode=$mode", 'xdebug.use_compression=0'];
    }

    /** @param list<string> $settings */
    private function standsDown(Pool $pool, array $settings, string $address, string $text, string $cause): void
    {
        $pool->site->addFixture('watched');
        $pool->start($settings, workers: 2);
        for ($round = 0; $round < self::ROUNDS; $round++) {
            $pool->expect($address, $text);
        }
        $pool->tusk?->expectOff($cause);
    }

    private function observer(Pool $pool): void
    {
        $library = $pool->site->compileExtension('observer', $pool->version);
        $pool->site->addFixture('watched');
        $pool->start(["extension=$library"], workers: 2);
        $pool->tusk?->warm('index.php', 'total');
        for ($round = 0; $round < self::ROUNDS; $round++) {
            $pool->expect('index.php', 'calls 6');
        }
    }

    private function stepping(Pool $pool): void
    {
        $address = "unix://{$pool->site->path('debugger')}";
        $listener = stream_socket_server($address);
        $settings = [...$this->xdebugIn('debug'), "xdebug.client_host=$address"];
        $this->standsDown($pool, $settings, 'index.php', 'sum', 'xdebug.mode');

        $exchange = $pool->send('index.php?XDEBUG_TRIGGER=1');
        $session = stream_socket_accept($listener, Failure::PATIENCE_SECONDS) ?: throw new Failure('no session');
        $lines = [];
        // Each message is its length and its XML, both ended by a NUL.
        while (stream_get_line($session, 0, "\0") && $message = stream_get_line($session, 0, "\0")) {
            preg_match('/program\.php" lineno="(\d+)"/', $message, $match) && $lines[] = $match[1];
            fwrite($session, "step_into -i 1\0");
        }
        Failure::unless(count(array_keys($lines, '3')) === 60, 'it stops at lines ' . implode(' ', $lines));
        $pool->note(implode(' ', $lines) . $pool->receive($exchange));
    }

    private function xdebugIsOff(Pool $pool): void
    {
        $pool->site->addFixture('watched');
        $pool->start($this->xdebugIn('off'));
        $pool->tusk?->warm('index.php', 'total');
        $pool->expect('index.php', 'sum');
    }
}
