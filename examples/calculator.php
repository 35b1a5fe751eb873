<?php

// Parses a formula in x and integrates it from 0 to 1: small methods, many classes, a generator.
// usage: scripts/run examples/calculator.php ['4 / (1 + x * x)']

declare(strict_types=1);

namespace Examples\Calculator;

interface Formula
{
    public function at(float $x): float;
}

final class Number implements Formula
{
    public function __construct(private readonly float $value)
    {
    }

    public function at(float $x): float
    {
        return $this->value;
    }
}

final class Variable implements Formula
{
    public function at(float $x): float
    {
        return $x;
    }
}

final class Operation implements Formula
{
    public function __construct(
        private readonly string $operator,
        private readonly Formula $left,
        private readonly Formula $right,
    ) {
    }

    public function at(float $x): float
    {
        $left = $this->left->at($x);
        $right = $this->right->at($x);
        return match ($this->operator) {
            '+' => $left + $right,
            '-' => $left - $right,
            '*' => $left * $right,
            '/' => fdiv($left, $right),
        };
    }
}

final class Parser
{
    private const PRECEDENCE = ['+' => 1, '-' => 1, '*' => 2, '/' => 2];

    /** @param list<string> $tokens */
    private function __construct(private array $tokens)
    {
    }

    public static function parse(string $text): Formula
    {
        preg_match_all('/\d+(?:\.\d+)?|\S/', $text, $matches);
        return (new self([...$matches[0], 'the end']))->formulaUntil('the end');
    }

    private function formulaUntil(string $closer): Formula
    {
        $formula = $this->operationsAbove(0);
        $token = array_shift($this->tokens);
        return $token === $closer ? $formula : throw new \DomainException("expected $closer, found $token");
    }

    private function operationsAbove(int $precedence): Formula
    {
        $formula = $this->operand();
        while ((self::PRECEDENCE[$this->tokens[0]] ?? 0) > $precedence) {
            $operator = array_shift($this->tokens);
            $formula = new Operation($operator, $formula, $this->operationsAbove(self::PRECEDENCE[$operator]));
        }
        return $formula;
    }

    private function operand(): Formula
    {
        $token = array_shift($this->tokens);
        return match (true) {
            is_numeric($token) => new Number((float) $token),
            $token === 'x' => new Variable(),
            $token === '-' => new Operation('-', new Number(0.0), $this->operand()),
            $token === '(' => $this->formulaUntil(')'),
            default => throw new \DomainException("expected a number, x or (, found $token"),
        };
    }
}

/** @return \Generator<float> */
function midpoints(int $slices): \Generator
{
    for ($slice = 0; $slice < $slices; $slice++) {
        yield ($slice + 0.5) / $slices;
    }
}

function integrate(Formula $formula, int $slices): float
{
    $sum = 0.0;
    foreach (midpoints($slices) as $x) {
        $sum += $formula->at($x);
    }
    return $sum / $slices;
}

$text = $argv[1] ?? '4 / (1 + x * x)';
try {
    printf("The integral of %s from 0 to 1 is %.10f\n", $text, integrate(Parser::parse($text), 2_000_000));
} catch (\DomainException $error) {
    fwrite(STDERR, "{$error->getMessage()}\n");
    exit(1);
}
