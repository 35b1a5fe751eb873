<?php

declare(strict_types=1);

namespace Tusk\Tests\Server;

final class ProfileScenarios implements Scenarios
{
    public function scenarios(string $version): iterable
    {
        return [];
    }
}
