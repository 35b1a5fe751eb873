<?php

declare(strict_types=1);

namespace Tusk\Paths;

use Tusk\Process\Process;

/** The PHPs that scripts/build knows. A name is a version, with "-zts" after it if that PHP is thread-safe. */
final class Builds
{
    public const NAMES = ['8.2', '8.3', '8.4', '8.4-zts', '8.5'];
    /** The system's PHP, which runs the tools. FPM, Xdebug and Apache's module are at hand only for it. */
    public const SYSTEM = PHP_MAJOR_VERSION . '.' . PHP_MINOR_VERSION;
    /** The same PHP for AArch64, under an emulator. It is used only where it is named. */
    public const EMULATED = self::SYSTEM . '-aarch64';

    public static function version(string $name): string
    {
        return explode('-', $name)[0];
    }

    public static function isThreadSafe(string $name): bool
    {
        return str_ends_with($name, '-zts');
    }

    public static function isAtLeast(string $name, string $version): bool
    {
        return version_compare(self::version($name), $version, '>=');
    }

    /** @return list<string> the settings that load opcache where no php.ini is read */
    public static function opcacheWithoutIni(string $name): array
    {
        return self::isAtLeast($name, '8.5') ? [] : ['zend_extension=opcache'];
    }

    /** @return list<string> the same beside that PHP's own php.ini, which may load it already */
    public static function opcache(string $name): array
    {
        return in_array('Zend OPcache', self::extensions($name), true) ? [] : ['zend_extension=opcache'];
    }

    /** @return list<string> the settings that load an extension where no php.ini is read */
    public static function extensionWithoutIni(string $name, string $extension): array
    {
        return in_array($extension, self::extensions($name, '-n'), true) ? [] : ["extension=$extension"];
    }

    /** @return list<string> those that it loads with these options */
    public static function extensions(string $name, string ...$options): array
    {
        static $known = [];
        $command = [Paths::build() . "/$name/php", ...$options, '-r', 'echo implode(",", get_loaded_extensions());'];
        return $known[implode(' ', $command)] ??= explode(',', Process::outputOf($command));
    }
}
