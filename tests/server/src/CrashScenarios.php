<?php

declare(strict_types=1);

namespace Tusk\Tests\Server;

use Tusk\Paths\Builds;
use Tusk\Process\Limits;
use Tusk\Process\Process;

/** A worker that dies in compiled code says where, and the server heals. */
final class CrashScenarios implements Scenarios
{
    public function scenarios(string $version): iterable
    {
        $withTusk = fn(\Closure $scenario): \Closure => fn(Pool $pool) => $pool->tusk && $scenario($pool);
        yield 'in compiled code' => $withTusk($this->inCompiledCode(...));
        yield 'in a call from an inlined function' => $withTusk($this->inCall(...));
        yield 'in the interpreter, nothing is blamed' => $withTusk($this->inInterpreter(...));
        yield 'other handlers still run' => $withTusk($this->passesSignalOn(...));
        if ($version === Server::FPM_VERSION) {
            yield 'without a log, the next request tells' => $withTusk($this->withoutLog(...));
        }
    }

    /** @return list<string> */
    private static function posix(Pool $pool): array
    {
        return Builds::extensionWithoutIni($pool->version, 'posix');
    }

    /** @param array<string, string> $pools */
    private function start(Pool $pool, string $setting = 'tusk.trace=0', array $pools = []): void
    {
        $pool->site->addFixture('crash');
        $own = ['tusk.verify=0', 'tusk.only="outer,signal_self,spin,bystander"'];
        $pool->start([...self::posix($pool), $setting, ...$own], 2, pools: $pools);
        $pool->allowCrashes();
        $pool->tusk->warm('index.php', 'spin');
    }

    private function die(Pool $pool, string $address): void
    {
        Failure::unless(!$pool->await($pool->send($address))->complete, 'the worker lives');
    }

    /** @param list<string> $functions */
    private function expectRetired(Pool $pool, array $functions): void
    {
        $status = $pool->tusk->status();
        Failure::unless(array_column($status['crashes'], 'function') === $functions, json_encode($status['crashes']));
        $pool->tusk->restartOpcache();
        $pool->tusk->forgetLog();
        $pool->tusk->warm('index.php', 'bystander');
        $again = array_intersect($pool->tusk->optimizedFunctions(), $functions);
        Failure::unless($again === [], 'compiled again: ' . implode(', ', $again));
    }

    private function inCompiledCode(Pool $pool): void
    {
        $this->start($pool, 'tusk.trace=3');
        $exchange = $pool->hold('index.php?how=spin');
        usleep(200_000);
        posix_kill((int) $exchange->response(0)->body, SIGBUS);
        Failure::unless(!$pool->await($exchange)->complete, 'the worker lives');
        $pool->tusk->expectWarning('dies of SIGBUS in compiled code of spin at \S+/index.php:5, in translation \d+ of');
        $pool->tusk->expectWarning('trace -1: enter spin \S+:5\n.*trace -2: exit bystander .*\n.*trace -3: enter.*\n$');
        if ($pool->version === Server::FPM_VERSION) {
            Failure::unlessEventually(fn() => str_contains($pool->site->read('fpm.log'), 'SIGBUS'), 'another death');
        }
        $this->expectRetired($pool, ['spin']);
    }

    private function inCall(Pool $pool): void
    {
        $this->start($pool);
        $this->die($pool, 'index.php?how=call');
        $pool->tusk->expectWarning('in a call from compiled code of signal_self at \S+:3, in .* of outer at 0x');
        // The program kills itself in the interpreter too, but that is no longer Tusk's doing.
        $this->die($pool, 'index.php?how=call');
        $pool->tusk->expectWarning('dies of');
        $this->expectRetired($pool, ['outer', 'signal_self']);
    }

    private function inInterpreter(Pool $pool): void
    {
        $this->start($pool);
        $this->die($pool, 'index.php?how=interpreter');
        Failure::unless($pool->site->read('php.log') === '', $pool->site->read('php.log'));
        $this->expectRetired($pool, []);
    }

    private function withoutLog(Pool $pool): void
    {
        $this->start($pool, 'error_log=', ['quiet' => '']);
        $this->die($pool, 'quiet:index.php?how=call');
        $errors = array_map(fn() => $pool->await($pool->send('quiet:index.php'))->errors, [1, 2]);
        Failure::unless(str_contains($errors[0], 'code of signal_self') && $errors[1] === '', json_encode($errors));
    }

    private function passesSignalOn(Pool $pool): void
    {
        $pool->site->addFixture('crash');
        $settings = preg_replace('/^/', '-d', [...$pool->tusk->settings(), ...self::posix($pool)]);
        $process = new Process(
            [Server::built($pool->version, 'php'), '-n', ...$settings, $pool->site->path('index.php'), 'call'],
            new Limits(Failure::PATIENCE_SECONDS),
            Process::CAPTURED,
            ['LD_PRELOAD' => $pool->site->compile('last_handler')],
        );
        Failure::unless($process->wait() === 77 && $process->output() === "reporter: signal 11, own 1\n", 'it is lost');
        Failure::unless(str_contains($process->errors(), 'code of signal_self'), $process->errors());
    }
}
