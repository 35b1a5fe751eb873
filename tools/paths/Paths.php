<?php

declare(strict_types=1);

namespace Tusk\Paths;

/** The directories of scripts/common.sh, for tools in PHP. */
final class Paths
{
    public static function root(): string
    {
        return dirname(__DIR__, 2);
    }

    /** Holds `tusk`, and VERSION/php, VERSION/php-cgi and VERSION/tusk.so. */
    public static function build(): string
    {
        $chosen = getenv('TUSK_BUILD');
        return $chosen ? (realpath($chosen) ?: $chosen) : self::root() . '/build';
    }

    public static function cache(): string
    {
        return (getenv('XDG_CACHE_HOME') ?: getenv('HOME') . '/.cache') . '/tusk';
    }
}
