<?php

// Tusk's functions, for editors and static analysers. Do not include this file in a program.
// Where opcache.restrict_api does not allow the script, they warn and return false.

declare(strict_types=1);

namespace Tusk;

/**
 * Whether Tusk is on, and what it has done so far.
 *
 * @return array{
 *     enabled: bool,
 *     reason: ?string,
 *     restriction: ?string,
 *     translations: array{live: int, profile: int, optimized: int},
 *     failed_translations: int,
 *     abandoned_translations: int,
 *     inlined_calls: int,
 *     cache_size: int,
 *     code_bytes: int,
 *     metadata_bytes: int,
 *     cache_full: bool,
 *     limits: array{cache_size: bool, names: bool, functions: bool, exclusions: bool},
 *     restarts: int,
 *     reclaims: int,
 *     compile_seconds: float,
 *     phase_seconds: array<string, float>,
 *     entries: int,
 *     exits: int,
 *     failed_guards: int,
 *     retranslation: array{phase: string, translations: int, huge_page_bytes: int},
 *     saved_profile: array{functions: int, used: int, error: ?string},
 *     exclude: array<string, int>,
 *     only: array<string, int>,
 *     crash_count: int,
 *     crashes: list<array{function: string, file: string, line: int, signal: int}>,
 *     stats?: array<string, array<string, int>>,
 * }|false
 */
function status(): array|false
{
}

/**
 * The figures of the whole server, in Prometheus's text format.
 */
function metrics(): string|false
{
}

/**
 * Leaves all code to the interpreter, from each worker's next request.
 */
function disable(): bool
{
}

/**
 * Undoes disable().
 */
function enable(): bool
{
}

/**
 * Leaves more functions to the interpreter, from each worker's next request. It takes lists as `tusk.exclude` does.
 */
function exclude(string $items, string ...$more): bool
{
}

/**
 * The translation database as JSON, for `tusk explain` and `tusk report`. It holds source code.
 */
function dump(): string|false
{
}

/**
 * Writes what Tusk has learned of the running code to a file, for `tusk.profile`.
 *
 * @throws \RuntimeException if Tusk is off or restricted, or the file cannot be written
 */
function save_profile(string $path): void
{
}
