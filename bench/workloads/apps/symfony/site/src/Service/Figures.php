<?php

declare(strict_types=1);

namespace Journal\Service;

use Doctrine\ORM\EntityManagerInterface;
use Symfony\Contracts\Cache\ItemInterface;
use Symfony\Contracts\Cache\TagAwareCacheInterface;

/** Counts over the whole journal, which are cached until something is written. */
final class Figures
{
    public const CACHE_TAG = 'figures';

    public function __construct(
        private readonly EntityManagerInterface $manager,
        private readonly TagAwareCacheInterface $cacheFigures,
    ) {
    }

    /** @return list<array{name: string, articles: int}> */
    public function tags(): array
    {
        return $this->cached('SELECT t.name, COUNT(a) AS articles FROM Journal\Entity\Article a JOIN a.tags t GROUP BY t.name ORDER BY t.name');
    }

    /** @return list<array{name: string, articles: int, comments: int, stars: float}> */
    public function authors(): array
    {
        return $this->cached(<<<'DQL'
            SELECT w.displayName AS name, COUNT(DISTINCT a) AS articles, COUNT(c) AS comments, AVG(c.stars) AS stars
            FROM Journal\Entity\Article a JOIN a.author w LEFT JOIN a.comments c GROUP BY w.id ORDER BY w.id
            DQL);
    }

    /** @return list<array<string, mixed>> */
    private function cached(string $query): array
    {
        return $this->cacheFigures->get(md5($query), function (ItemInterface $item) use ($query): array {
            $item->tag(self::CACHE_TAG);
            return $this->manager->createQuery($query)->getArrayResult();
        });
    }
}
