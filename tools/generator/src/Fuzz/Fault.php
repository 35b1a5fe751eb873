<?php

declare(strict_types=1);

namespace Tusk\Generator\Fuzz;

enum Fault: string
{
    case Difference = 'difference';
    case Crash = 'crash';
    case Leak = 'leak';
    case Hang = 'hang';
}
