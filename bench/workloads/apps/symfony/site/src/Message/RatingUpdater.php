<?php

declare(strict_types=1);

namespace Journal\Message;

use Doctrine\ORM\EntityManagerInterface;
use Journal\Entity\{Article, Comment};
use Symfony\Component\Messenger\Attribute\AsMessageHandler;

#[AsMessageHandler]
final class RatingUpdater
{
    public function __construct(private readonly EntityManagerInterface $manager)
    {
    }

    public function __invoke(CommentPosted $message): void
    {
        $article = $this->manager->find(Article::class, $message->articleId);
        $stars = $article->comments->map(static fn(Comment $each): int => $each->stars)->toArray();
        $article->rating = round(array_sum($stars) / count($stars), 2);
        $this->manager->flush();
    }
}
