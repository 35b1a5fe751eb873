<?php

declare(strict_types=1);

namespace Tusk\Tests\Server;

interface Scenarios
{
    /** @return iterable<string, \Closure(Pool): void> */
    public function scenarios(string $version): iterable;
}
