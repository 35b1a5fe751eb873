<?php

declare(strict_types=1);

namespace Tusk\Tests;

use Tusk\Paths\Builds;

/** Where Tusk cannot work, it says so once, and the program runs in the interpreter. */
final class RefusalTests
{
    private const PROGRAM = __DIR__ . '/../fixtures/status.php';
    private const PROGRAM_RESULT = 332833500;
    private const SENSELESS_SETTINGS = [
        'tusk.mode=fast', 'tusk.threshold=-1', 'tusk.threshold=soon', 'tusk.optimize_threshold=-1',
        'tusk.cache_size=512K', 'tusk.cache_size=513M', 'tusk.cache_size=plenty', 'tusk.dump=ir,everything',
        'tusk.disable_passes=no-such-pass', 'tusk.max_function_size=-1', 'tusk.enable=perhaps', 'tusk.verify=please',
    ];

    private readonly Php $php;

    public function __construct(Php $php, private readonly string $xdebug)
    {
        // PHP would otherwise both display and log each start-up warning.
        $this->php = $php->with('display_errors=0', 'display_startup_errors=0', 'log_errors=1');
    }

    /** @return iterable<string, \Closure> */
    public function tests(): iterable
    {
        $opcache = $this->php->withOpcache();
        foreach (['tracing', 'function'] as $jit) {
            $php = $opcache->with("opcache.jit=$jit", 'opcache.jit_buffer_size=16M');
            yield "PHP's JIT with a buffer, $jit" => fn() => $this->refuses($php, 'opcache\.jit');
        }
        foreach (['off', '0', '"Off"'] as $jit) {
            $php = $opcache->with("opcache.jit=$jit", 'opcache.jit_buffer_size=16M');
            yield "PHP's JIT with a buffer is no obstacle while it is $jit" => fn() => $this->keepsOwnJitOff($php);
        }
        $hexadecimal = $opcache->with('opcache.jit=tracing', 'opcache.jit_buffer_size=0x4000000');
        yield "PHP's JIT with a buffer in hexadecimal" => fn() => $this->refuses($hexadecimal, 'opcache\.jit');
        foreach (self::SENSELESS_SETTINGS as $setting) {
            yield $setting => fn() => $this->refuses($this->php->with($setting), preg_quote(strtok($setting, '=')));
        }
        $cramped = $this->php->with('tusk.cache_size=512M')->withAddressSpace(448 << 20);
        yield 'no memory for the cache' => fn() => $this->refuses($cramped, 'tusk\.cache_size');
        yield 'tusk.enable=0 is silent' => fn() => $this->staysOff($this->php->with('tusk.enable=0'), 0);

        if ($this->php->version === Builds::SYSTEM) {
            $xdebug = $this->php->with("zend_extension=$this->xdebug");
            foreach (['develop', 'coverage'] as $mode) {
                $php = $xdebug->with("xdebug.mode=$mode");
                yield "xdebug.mode=$mode" => fn() => $this->refuses($php, 'extension xdebug .*; set xdebug\.mode=off');
            }
            yield 'xdebug.mode=off is no obstacle' => fn() => $this->staysOn($xdebug->with('xdebug.mode=off'));
        }
    }

    private function keepsOwnJitOff(Php $php): void
    {
        $outcome = $php->withTusk()->run(__DIR__ . '/../fixtures/switch_jit_on.php');
        $report = $outcome->report();
        $outcome->expect($report['status']['entries'] > 0, 'no compiled code ran');
        $outcome->expect($report['switched'] === false && !$report['isOn'], "PHP's JIT is on");
        $outcome->expect(substr_count($outcome->stderr, 'Tusk keeps opcache.jit off') === 1, 'not one line in the log');
    }

    private function refuses(Php $php, string $cause): void
    {
        $outcome = $this->staysOff($php, 1);
        $outcome->expect(
            (bool) preg_match("/Warning: +Tusk is off: .*($cause).* in Unknown on line 0$/mi", $outcome->stderr),
            "no start-up warning that matches /$cause/",
        );
    }

    private function staysOff(Php $php, int $warnings): Outcome
    {
        $outcome = $this->runProgram($php);
        $status = $outcome->report()['status'];
        $outcome->expect($status['enabled'] === false && !$outcome->log->enteredCompiledCode(), 'Tusk is on');
        $outcome->expect(is_string($status['reason']) && $status['reason'] !== '', 'the status gives no reason');
        $lines = preg_match_all('/^.+$/m', $outcome->stderr);
        $outcome->expect($lines === $warnings, "$lines lines on standard error, not $warnings");
        return $outcome;
    }

    private function staysOn(Php $php): void
    {
        $outcome = $this->runProgram($php);
        $outcome->expect($outcome->log->enteredCompiledCode() && $outcome->stderr === '', 'Tusk is off, or warns');
    }

    private function runProgram(Php $php): Outcome
    {
        $outcome = $php->withTusk()->run(self::PROGRAM, '300000');
        $outcome->expect($outcome->report()['result'] === self::PROGRAM_RESULT, 'the result is wrong');
        return $outcome;
    }
}
