<?php

declare(strict_types=1);

namespace Tusk\Generator\Program;

enum RoutineKind
{
    case Function;
    case Method;
    case StaticMethod;
}
