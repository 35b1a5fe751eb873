<?php

declare(strict_types=1);

namespace Journal\Controller;

use Doctrine\ORM\EntityManagerInterface;
use Journal\Entity\Article;
use Journal\Service\Articles;
use Symfony\Bundle\FrameworkBundle\Controller\AbstractController;
use Symfony\Component\HttpFoundation\{Request, Response};
use Symfony\Component\Routing\Annotation\Route;
use Symfony\Component\Serializer\SerializerInterface;
use Symfony\Component\Validator\Validator\ValidatorInterface;

#[Route(name: 'api_', requirements: ['_format' => 'json|xml|csv|yaml'], format: 'json')]
final class ApiController extends AbstractController
{
    public function __construct(
        private readonly EntityManagerInterface $manager,
        private readonly SerializerInterface $serializer,
        private readonly ValidatorInterface $validator,
    ) {
    }

    #[Route('/articles.{_format}', name: 'list', methods: 'GET')]
    public function list(Request $request, Articles $articles): Response
    {
        return $this->answer($request, [...$articles->published($request->query->getInt('page', 1))], ['list']);
    }

    #[Route('/articles/{slug}.{_format}', name: 'show', methods: 'GET')]
    public function show(Request $request, Article $article): Response
    {
        $this->denyAccessUnlessGranted('read', $article);
        return $this->answer($request, $article, ['list', 'full']);
    }

    #[Route('/articles.{_format}', name: 'create', methods: 'POST')]
    public function create(Request $request): Response
    {
        return $this->update($request, new Article($this->getUser()));
    }

    #[Route('/articles/{slug}.{_format}', name: 'update', methods: 'PATCH')]
    public function update(Request $request, Article $article): Response
    {
        $this->denyAccessUnlessGranted('edit', $article);
        $context = ['groups' => 'write', 'object_to_populate' => $article];
        $this->serializer->deserialize($request->getContent(), Article::class, $request->getContentType(), $context);
        if (count($violations = $this->validator->validate($article)) > 0) {
            return $this->answer($request, $violations, [])->setStatusCode(Response::HTTP_UNPROCESSABLE_ENTITY);
        }
        $this->manager->persist($article);
        $this->manager->flush();
        return $this->show($request, $article);
    }

    #[Route('/articles/{slug}', name: 'delete', methods: 'DELETE')]
    public function delete(Article $article): Response
    {
        $this->denyAccessUnlessGranted('edit', $article);
        $this->manager->remove($article);
        $this->manager->flush();
        return $this->json(['deleted' => $article->slug]);
    }

    /** @param list<string> $groups */
    private function answer(Request $request, mixed $data, array $groups): Response
    {
        $context = ['groups' => $groups, 'datetime_format' => 'Y-m-d', 'yaml_inline' => 3];
        return new Response($this->serializer->serialize($data, $request->getRequestFormat(), $context));
    }
}
