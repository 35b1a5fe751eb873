<?php

declare(strict_types=1);

namespace Tusk\Tests;

final class Failure extends \Exception
{
}
