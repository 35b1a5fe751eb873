<?php
// Enum cases in comparisons, match, methods and typed places.
require __DIR__ . '/probe.inc';

interface Coloured { public function colour(): string; }
enum Suit: string implements Coloured {
    case Hearts = 'H'; case Spades = 'S'; case Clubs = 'C';
    const WILD = self::Spades;
    public function colour(): string { return match ($this) { self::Hearts => 'red', self::Spades => 'black' }; }
}
enum Level: int { case Low = 1; case High = 2; }
enum Bare { case Only; }
class Card { public function __construct(public Suit $suit = Suit::WILD) {} }
probe([
    'compare' => fn($e) => [$e === Suit::Hearts, $e == Suit::WILD, $e < Suit::Spades, $e instanceof BackedEnum, $e instanceof Coloured],
    'fields' => fn($e) => [$e->name, $e->value], 'method' => fn($e) => $e->colour(), 'typed' => fn($e) => [new Card($e), new Card()],
    'from' => fn($e) => [Suit::tryFrom((string) $e->value), $e::from($e->value), count($e::cases())],
    'switch' => function ($e) { switch ($e) { case Suit::Hearts: return 1; case Level::Low: return 2; default: return 3; } },
    'immutable' => fn($e) => [attempt(fn() => $e->name = 'x'), attempt(fn() => clone $e), attempt(fn() => [$e => 1])],
], [Suit::Hearts], [Suit::Spades], [Suit::Clubs], [Level::Low], [Bare::Only], ['H'], [null]);
