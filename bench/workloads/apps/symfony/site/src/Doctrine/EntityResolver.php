<?php

declare(strict_types=1);

namespace Journal\Doctrine;

use Doctrine\ORM\EntityManagerInterface;
use Journal\Entity\Article;
use Symfony\Component\HttpFoundation\Request;
use Symfony\Component\HttpKernel\Controller\ArgumentValueResolverInterface;
use Symfony\Component\HttpKernel\ControllerMetadata\ArgumentMetadata;
use Symfony\Component\HttpKernel\Exception\NotFoundHttpException;

/** Gives a controller the article that its route's slug names. */
final class EntityResolver implements ArgumentValueResolverInterface
{
    public function __construct(private readonly EntityManagerInterface $manager)
    {
    }

    public function supports(Request $request, ArgumentMetadata $argument): bool
    {
        return $argument->getType() === Article::class && $request->attributes->has('slug');
    }

    /** @return iterable<Article> */
    public function resolve(Request $request, ArgumentMetadata $argument): iterable
    {
        yield $this->manager->getRepository(Article::class)->findOneBy(['slug' => $request->attributes->get('slug')])
            ?? throw new NotFoundHttpException('No such article.');
    }
}
