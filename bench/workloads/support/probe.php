<?php

// What a measured process reports about itself.
namespace Workload;

/** User and system time of all threads and of the children that have been waited for. */
function cpuMilliseconds(): float
{
    if (getenv('WORKLOAD_COUNTED')) {
        // Under tools/counter, the clock stands for instructions. Those of the compiler belong to no steady state.
        return hrtime(true) / 1e6 - (function_exists('Tusk\status') ? \Tusk\status()['compile_seconds'] * 1e3 : 0);
    }
    $total = 0.0;
    foreach ([getrusage(), getrusage(1)] as $usage) {
        $total += ($usage['ru_utime.tv_sec'] + $usage['ru_stime.tv_sec']) * 1e3
            + ($usage['ru_utime.tv_usec'] + $usage['ru_stime.tv_usec']) / 1e3;
    }
    return $total;
}

/** What runs this process: "interpreter", "jit" or "tusk", all with opcache, or else a complaint. */
function engine(): string
{
    $opcache = function_exists('opcache_get_status') ? opcache_get_status(false) : false;
    $tusk = function_exists('Tusk\status') ? \Tusk\status() : null;
    return match (true) {
        empty($opcache['opcache_enabled']) => 'opcache is off',
        $tusk !== null => $tusk['enabled'] ? 'tusk' : "Tusk is off: {$tusk['reason']}",
        default => empty($opcache['jit']['on']) ? 'interpreter' : 'jit',
    };
}
