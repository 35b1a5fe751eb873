<?php

// Tusk's functions, for editors and static analysers. Do not include this file in a program.

declare(strict_types=1);

namespace Tusk;

/**
 * Whether Tusk is on, and what it has done so far.
 *
 * @return array{
 *     enabled: bool,
 *     reason: ?string,
 *     translations: array{live: int, profile: int, optimized: int},
 *     failed_translations: int,
 *     inlined_calls: int,
 *     code_bytes: int,
 *     metadata_bytes: int,
 *     cache_full: bool,
 *     restarts: int,
 *     compile_seconds: float,
 *     phase_seconds: array<string, float>,
 *     entries: int,
 *     exits: int,
 *     retranslation: array{phase: string, translations: int, huge_page_bytes: int},
 *     saved_profile: array{functions: int, used: int, error: ?string},
 *     stats?: array<string, array<string, int>>,
 * }
 */
function status(): array
{
}

/**
 * The translation database as JSON, for `tusk explain` and `tusk report`. It holds source code.
 */
function dump(): string
{
}

/**
 * Writes what Tusk has learned of the running code to a file, for `tusk.profile`.
 *
 * @throws \RuntimeException if Tusk is off, or the file cannot be written
 */
function save_profile(string $path): void
{
}
