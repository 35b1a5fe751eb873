<?php

declare(strict_types=1);

namespace Tusk\Tests\Server;

final class Failure extends \Exception
{
    // Far more than anything takes; it only keeps a hang from blocking the suite.
    public const PATIENCE_SECONDS = 60;

    public static function unless(bool $condition, string $message): void
    {
        if (!$condition) {
            throw new self($message);
        }
    }

    /** @param \Closure(): bool $condition */
    public static function unlessEventually(\Closure $condition, string $message): void
    {
        $deadline = time() + self::PATIENCE_SECONDS;
        while (!$condition()) {
            self::unless(time() < $deadline, $message);
            usleep(2000);
        }
    }
}
