<?php

declare(strict_types=1);

namespace Tusk\Generator\Program;

/** What a variable holds during the warm-up. */
enum Type: string
{
    case Int = 'int';
    case Float = 'float';
    case String = 'string';
    case Bool = 'bool';
    case List = 'list';
    case Record = 'record';
    case Grid = 'grid';
    case Object = 'object';
    case Suit = 'suit';
    case Closure = 'closure';
    case Mixed = 'mixed';

    /** The types, each as often as a variable should have it. */
    public const COMMON = [
        self::Int, self::Int, self::Int, self::Int, self::Int, self::Int, self::Float, self::Float, self::String,
        self::String, self::Bool, self::List, self::List, self::Record, self::Grid, self::Object, self::Object,
        self::Suit, self::Closure, self::Mixed,
    ];

    /** @return non-empty-list<string> declarations that accept the usual values */
    public function declarations(): array
    {
        return match ($this) {
            self::Int => ['int', 'int', 'int', '?int', 'int|float', 'int|string'],
            self::Float => ['float', 'float', 'int|float'],
            self::String => ['string', 'string', '?string'],
            self::Bool => ['bool'],
            self::List, self::Record, self::Grid => ['array', 'array', 'iterable'],
            self::Object => ['Base', 'Shape', 'object', '?Base', 'Base|Stranger'],
            self::Suit => ['Suit'],
            self::Closure => ['callable'],
            self::Mixed => ['mixed'],
        };
    }

    public function hasConstantLiterals(): bool
    {
        return $this !== self::Object && $this !== self::Closure;
    }
}
