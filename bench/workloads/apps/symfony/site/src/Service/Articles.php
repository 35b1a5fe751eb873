<?php

declare(strict_types=1);

namespace Journal\Service;

use Doctrine\ORM\EntityManagerInterface;
use Doctrine\ORM\QueryBuilder;
use Journal\Entity\{Article, Author, Section, Tag};

use function Symfony\Component\String\u;

/** The queries for articles. */
final class Articles
{
    public function __construct(private readonly EntityManagerInterface $manager)
    {
    }

    /** @param iterable<Tag> $tags */
    public function published(int $page, ?Section $section = null, iterable $tags = [], ?string $words = null): Page
    {
        $query = $this->newestFirst()->where("a.state = 'published'");
        if ($section !== null) {
            $query->andWhere('a.section = :section')->setParameter('section', $section->value);
        }
        foreach ($tags as $number => $tag) {
            $query->andWhere(":tag$number MEMBER OF a.tags")->setParameter("tag$number", $tag);
        }
        foreach (u($words)->collapseWhitespace()->lower()->split(' ') as $number => $word) {
            $like = static fn(string $field): object => $query->expr()->like("LOWER(a.$field)", ":word$number");
            $query->andWhere($query->expr()->orX($like('title'), $like('body')))->setParameter("word$number", "%$word%");
        }
        return new Page($query, $page);
    }

    public function by(Author $author, int $page): Page
    {
        return new Page($this->newestFirst()->where('a.author = :author')->setParameter('author', $author), $page);
    }

    private function newestFirst(): QueryBuilder
    {
        return $this->manager->createQueryBuilder()
            ->select('a', 't')->from(Article::class, 'a')->leftJoin('a.tags', 't')
            ->orderBy('a.date', 'DESC')->addOrderBy('a.id', 'DESC');
    }
}
