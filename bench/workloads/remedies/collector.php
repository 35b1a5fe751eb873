<?php

// Builds a large tree, none of which is garbage.
namespace Workload;

final class Node
{
    /** @var list<Node> */
    public array $children = [];

    public function __construct(public ?Node $parent)
    {
    }
}

function before(): int
{
    $root = new Node(null);
    for ($number = 0; $number < 1500000; $number++) {
        $root->children[] = $last = new Node($root); // Finding: cycle collector
    }
    return count($last->parent->children);
}

function after(): int
{
    gc_disable();
    $count = before();
    gc_enable();
    return $count;
}
