<?php

declare(strict_types=1);

namespace Tusk\Tests\Cli;

use Tusk\Paths\Builds;

final class DoctorTests
{
    private const FPM = '/usr/sbin/php-fpm' . Builds::SYSTEM;

    /** @return iterable<string, \Closure> */
    public function tests(): iterable
    {
        yield 'its advice switches Tusk on' => function (Desk $desk): void {
            $before = $desk->tusk('doctor')->expectEnd(1, 'Tusk is not active: PHP does not load Tusk');
            $before->expect((bool) preg_match('/add the line (.*?) to (.*)/', $before->output(), $to), 'no advice');
            $before->expectEqual($to[2], "$desk->directory/conf.d/20-tusk.ini");
            file_put_contents($to[2], $to[1]);
            $desk->tusk('doctor')->expectEnd(0, 'Tusk is active');
        };
        $obstacles = [
            'tusk.enable=0' => 'set tusk.enable=1',
            'tusk.mode=fast' => 'pgo or live',
            "opcache.enable_cli=1\nopcache.jit=tracing\nopcache.jit_buffer_size=8M" => 'set opcache.jit=disable',
        ];
        foreach ($obstacles as $settings => $advice) {
            yield "advises: $advice" => function (Desk $desk) use ($settings, $advice): void {
                $desk->loadTusk($settings);
                $doctor = $desk->tusk('doctor', '--json');
                $cli = $doctor->json(1)['cli'];
                $doctor->expect(!$cli['active'] && str_contains($cli['advice'][0], $advice), 'wrong advice');
            };
        }
        if (getenv('TUSK_NEIGHBOURS')) {
            yield 'names the extension that is in the way' => $this->namesNeighbours(...);
        }
        yield 'finds a line that names a missing file' => function (Desk $desk): void {
            $desk->write('conf.d/tusk.ini', 'zend_extension=/missing/tusk.so');
            $desk->tusk('doctor')->expectEnd(1, '/missing/tusk.so', 'replace the line that loads Tusk');
        };
        yield 'tells FPM from the command line' => function (Desk $desk): void {
            $desk = new Desk(Builds::SYSTEM);
            $desk->loadTusk();
            $ini = $desk->write('fpm.ini', 'tusk.cache_size=3');
            $doctor = $desk->tusk('doctor', '--json', '--fpm-ini', $ini);
            ['cli' => $cli, 'fpm' => $fpm] = $doctor->json(1);
            $doctor->expectEqual([$cli['active'], $fpm['active'], $fpm['binary']], [true, false, self::FPM]);
            $doctor->expectEnd(1, 'tusk.cache_size=3', 'enable opcache', 'restart FPM');
        };
    }

    private function namesNeighbours(): void
    {
        $desk = new Desk(Builds::SYSTEM);
        [$folder] = glob(getenv('TUSK_NEIGHBOURS') . '/usr/lib/php/*');
        $desk->loadTusk("extension=$folder/pcov.so");
        $desk->tusk('doctor')->expectEnd(1, 'not active: the extension pcov runs each', 'To do: set pcov.enabled=0');
        $desk->loadTusk("extension=$folder/uopz.so");
        $desk->tusk('doctor')->expectEnd(0, 'Tusk is active', 'To do: set uopz.disable=1, since the extension uopz');
    }
}
