<?php

declare(strict_types=1);

namespace Tusk\Tests\Server;

/** Ends a scenario that this machine cannot play. It counts neither as passed nor as failed. */
final class Skip extends \Exception
{
}
