<?php

declare(strict_types=1);

namespace Journal\Service;

use Doctrine\ORM\QueryBuilder;
use Doctrine\ORM\Tools\Pagination\Paginator;
use Journal\Entity\Article;

/** @implements \IteratorAggregate<int, Article> */
final class Page implements \IteratorAggregate, \Countable
{
    private const SIZE = 10;

    /** @var Paginator<Article> */
    private readonly Paginator $paginator;

    public function __construct(QueryBuilder $query, public readonly int $number)
    {
        $this->paginator = new Paginator($query->setFirstResult(($number - 1) * self::SIZE)->setMaxResults(self::SIZE));
    }

    public function getIterator(): \Generator
    {
        yield from $this->paginator;
    }

    public function count(): int
    {
        return count($this->paginator);
    }

    public function last(): int
    {
        return max(1, (int) ceil(count($this) / self::SIZE));
    }
}
