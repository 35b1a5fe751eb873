<?php

// Polymorphic method calls: three visitors over an expression tree of six node classes.
namespace Workload\Visitor;

interface Visitor
{
    public function number(Number $node);
    public function variable(Variable $node);
    public function sum(Sum $node);
    public function product(Product $node);
    public function negation(Negation $node);
    public function choice(Choice $node);
}

abstract class Expr
{
    abstract public function accept(Visitor $visitor);
}

class Number extends Expr
{
    public function __construct(private int $value)
    {
    }
    public function value(): int
    {
        return $this->value;
    }
    public function accept(Visitor $visitor)
    {
        return $visitor->number($this);
    }
}

class Variable extends Expr
{
    public function __construct(private string $name)
    {
    }
    public function name(): string
    {
        return $this->name;
    }
    public function accept(Visitor $visitor)
    {
        return $visitor->variable($this);
    }
}

abstract class Binary extends Expr
{
    public function __construct(protected Expr $left, protected Expr $right)
    {
    }
    public function left(): Expr
    {
        return $this->left;
    }
    public function right(): Expr
    {
        return $this->right;
    }
}

class Sum extends Binary
{
    public function accept(Visitor $visitor)
    {
        return $visitor->sum($this);
    }
}

class Product extends Binary
{
    public function accept(Visitor $visitor)
    {
        return $visitor->product($this);
    }
}

class Negation extends Expr
{
    public function __construct(public readonly Expr $operand)
    {
    }
    public function accept(Visitor $visitor)
    {
        return $visitor->negation($this);
    }
}

class Choice extends Expr
{
    public function __construct(public readonly Expr $test, public readonly Expr $ifOdd, public readonly Expr $ifEven)
    {
    }
    public function accept(Visitor $visitor)
    {
        return $visitor->choice($this);
    }
}

class Evaluator implements Visitor
{
    private const MODULUS = 65521;

    public function __construct(private array $variables)
    {
    }
    public function number(Number $node)
    {
        return $node->value();
    }
    public function variable(Variable $node)
    {
        return $this->variables[$node->name()];
    }
    public function sum(Sum $node)
    {
        return ($node->left()->accept($this) + $node->right()->accept($this)) % self::MODULUS;
    }
    public function product(Product $node)
    {
        return $node->left()->accept($this) * $node->right()->accept($this) % self::MODULUS;
    }
    public function negation(Negation $node)
    {
        return -$node->operand->accept($this);
    }
    public function choice(Choice $node)
    {
        return ($node->test->accept($this) & 1 ? $node->ifOdd : $node->ifEven)->accept($this);
    }
}

abstract class Walker implements Visitor
{
    public int $result = 0;

    public function number(Number $node)
    {
    }
    public function variable(Variable $node)
    {
    }
    public function sum(Sum $node)
    {
        $this->both($node);
    }
    public function product(Product $node)
    {
        $this->both($node);
    }
    public function negation(Negation $node)
    {
        $node->operand->accept($this);
    }

    public function choice(Choice $node)
    {
        $node->test->accept($this);
        $node->ifOdd->accept($this);
        $node->ifEven->accept($this);
    }

    protected function both(Binary $node): void
    {
        $node->left()->accept($this);
        $node->right()->accept($this);
    }
}

class UseCounter extends Walker
{
    public function __construct(private string $name)
    {
    }

    public function variable(Variable $node)
    {
        if ($node->name() === $this->name) {
            $this->result++;
        }
    }
}

class ScalingCounter extends Walker
{
    public function product(Product $node)
    {
        if ($node->left() instanceof Number || $node->right() instanceof Number) {
            $this->result++;
        }
        parent::product($node);
    }
}

function grow(int $depth, int &$seed): Expr
{
    $seed = $seed * 48271 % 2147483647;
    $pick = $seed % 10;
    if ($depth === 0 || ($depth < 4 && $seed % 7 === 0)) {
        return $pick < 5 ? new Number($seed % 100) : new Variable(['x', 'y', 'z'][$seed % 3]);
    }
    return match (true) {
        $pick < 4 => new Sum(grow($depth - 1, $seed), grow($depth - 1, $seed)),
        $pick < 7 => new Product(grow($depth - 1, $seed), grow($depth - 1, $seed)),
        $pick < 8 => new Negation(grow($depth - 1, $seed)),
        default => new Choice(grow($depth - 1, $seed), grow($depth - 1, $seed), grow($depth - 1, $seed)),
    };
}

return function (): string {
    $seed = 2024;
    $tree = grow(11, $seed);
    $sum = 0;
    for ($i = 0; $i < 110; $i++) {
        $sum += $tree->accept(new Evaluator(['x' => $i, 'y' => 3 * $i + 1, 'z' => 17]));
        foreach ([new UseCounter(['x', 'y', 'z'][$i % 3]), new ScalingCounter()] as $walker) {
            $tree->accept($walker);
            $sum += $walker->result;
        }
    }
    return (string) $sum;
};
