<?php

declare(strict_types=1);

namespace Tusk\Generator\Fuzz;

/** What is compared with the interpreter. */
enum Subject: string
{
    case Tusk = 'tusk';
    case TracingJit = 'tracing-jit';
    case Interpreter = 'interpreter';
}
