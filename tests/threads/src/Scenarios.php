<?php

declare(strict_types=1);

namespace Tusk\Tests\Threads;

interface Scenarios
{
    /** @return iterable<string, \Closure(Stage): void> */
    public function scenarios(): iterable;
}
