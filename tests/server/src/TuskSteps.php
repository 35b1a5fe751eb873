<?php

declare(strict_types=1);

namespace Tusk\Tests\Server;

/** The steps of a scenario that make sense only with Tusk loaded. */
final class TuskSteps
{
    /** Undoes the settings that make scenarios quick and strict. */
    public const DEFAULTS = [
        'tusk.threshold=auto', 'tusk.optimize_threshold=auto', 'tusk.verify=0', 'tusk.retranslate_after=1000',
    ];

    private const WARMING_LIMIT = 3000;

    public function __construct(private readonly Pool $pool)
    {
        $pool->site->addFixture('admin', 'admin');
    }

    /** @return list<string> */
    public function settings(): array
    {
        return [
            'zend_extension=' . Server::built($this->pool->version, 'tusk.so'),
            'tusk.threshold=2', 'tusk.optimize_threshold=20', 'tusk.verify=1', 'tusk.retranslate_after=100',
            "tusk.log={$this->pool->site->path('tusk.log')}", "tusk.exclude={$this->pool->site->path('admin/')}",
        ];
    }

    /** @return array<string, mixed> Tusk\status(), and the worker's "pid" */
    public function status(string $pool = ''): array
    {
        $page = $this->pool->fetch("{$pool}admin/status.php");
        return json_decode($page, true) ?? throw new Failure("the status page says: $page");
    }

    /** @param \Closure(array<string, mixed>): bool $condition */
    public function expectStatus(\Closure $condition, string $otherwise): void
    {
        $status = $this->status();
        Failure::unless($condition($status), "$otherwise: " . json_encode(['phase_seconds' => '...'] + $status));
    }

    /** Repeats a request, whose page must not change, until the function has been optimized anew and code has run. */
    public function warm(string $address, string $function, bool $anew = true): void
    {
        $before = $anew ? $this->translationsOf($function) : 0;
        $page = $this->pool->fetch($address);
        for ($tries = 0; $this->translationsOf($function) === $before || !$this->ranAfter($function); $tries++) {
            Failure::unless($tries < self::WARMING_LIMIT, "$function does not get compiled");
            $again = $this->pool->fetch($address);
            Failure::unless($again === $page, "$address changed from\n$page\nto\n$again");
        }
    }

    /** Returns once opcache has restarted and Tusk has noticed. */
    public function restartOpcache(): void
    {
        $before = $this->status()['restarts'];
        $this->pool->fetch('admin/reset.php');
        Failure::unlessEventually(fn(): bool => $this->status()['restarts'] > $before, 'no restart is noticed');
    }

    public function translationsOf(string $function, string $kind = 'optimized'): int
    {
        return substr_count("\n" . $this->log(), "\n$kind $function ");
    }

    /** @return list<string> the functions that have been optimized, in that order */
    public function optimizedFunctions(): array
    {
        preg_match_all('/^optimized (\S+) /m', $this->log(), $matches);
        return $matches[1];
    }

    /** Repeats a request, whose page must not change, until retranslate-all has reached the phase. */
    public function awaitPhase(string $address, string $phase): void
    {
        $page = $this->pool->fetch($address);
        for ($tries = 0; $this->status()['retranslation']['phase'] !== $phase; $tries++) {
            Failure::unless($tries < self::WARMING_LIMIT, "retranslation is never $phase");
            Failure::unless($this->pool->fetch($address) === $page, "$address changes before retranslation is $phase");
        }
    }

    public function forgetLog(): void
    {
        $this->pool->site->write('tusk.log', '');
    }

    public function expectCompiled(string $function): void
    {
        Failure::unless($this->ranAfter($function), "no compiled code of $function has run");
    }

    /** These two are for a pool of one worker. */
    public function expectRunsCompiled(string $address): void
    {
        Failure::unless($this->entriesIn($address) > 0, "$address runs no compiled code");
    }

    public function expectInterpreted(string $address): void
    {
        Failure::unless($this->entriesIn($address) === 0, "$address runs compiled code");
    }

    /** Calls a function of Tusk's in a request. */
    public function call(string $function, string ...$arguments): mixed
    {
        return json_decode($this->pool->fetch('admin/call.php?' . http_build_query(compact('function', 'arguments'))));
    }

    /** Tusk says once why it is off, and its status agrees. */
    public function expectOff(string $cause): void
    {
        $isOff = fn(array $status): bool => !$status['enabled'] && str_contains($status['reason'], $cause);
        $this->expectStatus($isOff, "Tusk is not off because of $cause");
        $this->expectWarning("Tusk is off: .*$cause");
    }

    public function expectWarning(string $pattern): void
    {
        $log = $this->pool->site->read('php.log');
        Failure::unless(preg_match_all("~$pattern~", $log) === 1, "not exactly one warning like $pattern in\n$log");
    }

    /**
     * Keeps many clients busy.
     *
     * @param \Closure(int): string $nextAddress is given the request's number, and may disturb the server first
     * @param \Closure(string, string): bool $isRight is given the address and the page
     * @return int how many requests were cut off, which may be at most $losses
     */
    public function load(int $clients, int $requests, \Closure $nextAddress, \Closure $isRight, int $losses = 0): int
    {
        [$open, $lost] = [[], 0];
        for ($sent = 0; $sent < $requests || $open !== [];) {
            while ($sent < $requests && count($open) < $clients) {
                $address = $nextAddress($sent++);
                $open[] = [$address, $this->pool->send($address)];
            }
            [$address, $exchange] = array_shift($open);
            $response = $this->pool->await($exchange);
            Failure::unless($response->complete || ++$lost <= $losses, "a worker died in $address");
            Failure::unless(!$response->complete || $isRight($address, $response->body), "$address: $response->body");
        }
        return $lost;
    }

    private function entriesIn(string $address): int
    {
        $pool = preg_match('/^\w+:/', $address, $match) ? $match[0] : '';
        $before = $this->status($pool)['entries'];
        $this->pool->fetch($address);
        return $this->status($pool)['entries'] - $before;
    }

    private function log(): string
    {
        return $this->pool->site->read('tusk.log');
    }

    private function ranAfter(string $function): bool
    {
        $log = "\n" . $this->log();
        $translation = strrpos($log, "\noptimized $function ");
        return $translation !== false && strpos($log, "\nentered ", $translation) !== false;
    }
}
