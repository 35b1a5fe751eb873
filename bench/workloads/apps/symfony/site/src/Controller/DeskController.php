<?php

declare(strict_types=1);

namespace Journal\Controller;

use Doctrine\ORM\EntityManagerInterface;
use Journal\Entity\Article;
use Journal\Form\ArticleType;
use Journal\Service\{Articles, Figures};
use Symfony\Bundle\FrameworkBundle\Controller\AbstractController;
use Symfony\Component\HttpFoundation\{Request, Response};
use Symfony\Component\HttpKernel\Exception\BadRequestHttpException;
use Symfony\Component\Routing\Annotation\Route;
use Symfony\Component\Workflow\Exception\NotEnabledTransitionException;
use Symfony\Component\Workflow\WorkflowInterface;

/** Where writers and editors work. */
#[Route('/desk')]
final class DeskController extends AbstractController
{
    public function __construct(private readonly EntityManagerInterface $manager)
    {
    }

    #[Route('/{page<[1-9]\d*>}', name: 'desk')]
    public function index(Articles $articles, int $page = 1): Response
    {
        return $this->render('desk/index.html.twig', ['page' => $articles->by($this->getUser(), $page)]);
    }

    #[Route('/authors', name: 'authors')]
    public function authors(Figures $figures): Response
    {
        return $this->render('desk/authors.html.twig', ['authors' => $figures->authors()]);
    }

    #[Route('/new', name: 'write')]
    public function write(Request $request): Response
    {
        return $this->edit(new Article($this->getUser()), $request);
    }

    #[Route('/articles/{slug}', name: 'edit', methods: ['GET', 'POST'])]
    public function edit(Article $article, Request $request): Response
    {
        $this->denyAccessUnlessGranted('edit', $article);
        $form = $this->createForm(ArticleType::class, $article)->handleRequest($request);
        if ($form->isSubmitted() && $form->isValid()) {
            $this->manager->persist($article);
            $this->manager->flush();
            $this->addFlash('success', 'flash.saved');
            return $this->redirectToRoute('edit', ['slug' => $article->slug]);
        }
        return $this->renderForm('desk/edit.html.twig', ['title' => 'title.edit', 'article' => $article, 'form' => $form]);
    }

    #[Route('/articles/{slug}/{transition}', name: 'transition', methods: 'POST')]
    public function transition(Article $article, string $transition, WorkflowInterface $reviewStateMachine): Response
    {
        try {
            $reviewStateMachine->apply($article, $transition);
            $this->manager->flush();
        } catch (NotEnabledTransitionException $refusal) {
            $this->addFlash('warning', $refusal->getMessage());
        }
        return $this->redirectToRoute('edit', ['slug' => $article->slug]);
    }

    #[Route('/articles/{slug}', name: 'delete', methods: 'DELETE')]
    public function delete(Article $article, Request $request): Response
    {
        $this->denyAccessUnlessGranted('edit', $article);
        if (!$this->isCsrfTokenValid('delete', $request->request->get('_token'))) {
            throw new BadRequestHttpException('The token is wrong.');
        }
        $this->manager->remove($article);
        $this->manager->flush();
        $this->addFlash('success', 'flash.deleted');
        return $this->redirectToRoute('desk');
    }
}
