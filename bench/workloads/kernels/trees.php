<?php

// Allocation: short-lived complete trees, and a persistent search tree that copies its path.
namespace Workload\Trees;

final class Node
{
    public function __construct(public ?Node $left, public int $key, public ?Node $right)
    {
    }
}

function build(int $depth, int $key): Node
{
    if ($depth === 0) {
        return new Node(null, $key, null);
    }
    return new Node(build($depth - 1, 2 * $key), $key, build($depth - 1, 2 * $key + 1));
}

function insert(?Node $node, int $key): Node
{
    if ($node === null) {
        return new Node(null, $key, null);
    }
    if ($key < $node->key) {
        return new Node(insert($node->left, $key), $node->key, $node->right);
    }
    if ($key > $node->key) {
        return new Node($node->left, $node->key, insert($node->right, $key));
    }
    return $node;
}

function total(?Node $node): int
{
    return $node === null ? 0 : total($node->left) + $node->key + total($node->right);
}

return function (): string {
    $sum = 0;
    for ($round = 1; $round <= 120; $round++) {
        $sum += total(build(10, $round));
    }
    $root = null;
    $seed = 11;
    for ($i = 0; $i < 15000; $i++) {
        $seed = $seed * 48271 % 2147483647;
        $root = insert($root, $seed % 4000);
    }
    return $sum . ':' . total($root);
};
