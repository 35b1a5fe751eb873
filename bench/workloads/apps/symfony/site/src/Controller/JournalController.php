<?php

declare(strict_types=1);

namespace Journal\Controller;

use Doctrine\ORM\EntityManagerInterface;
use Journal\Entity\{Article, Comment, Section, Tag};
use Journal\Form\{CommentType, SearchType};
use Journal\Message\CommentPosted;
use Journal\Service\{Articles, Figures};
use Symfony\Bundle\FrameworkBundle\Controller\AbstractController;
use Symfony\Component\HttpFoundation\{Request, Response};
use Symfony\Component\Messenger\MessageBusInterface;
use Symfony\Component\Routing\Annotation\Route;

final class JournalController extends AbstractController
{
    public function __construct(private readonly Articles $articles, private readonly EntityManagerInterface $manager)
    {
    }

    #[Route('/{page<[1-9]\d*>}', name: 'home')]
    public function home(int $page = 1): Response
    {
        return $this->render('journal/list.html.twig', ['title' => 'title.home', 'page' => $this->articles->published($page)]);
    }

    #[Route('/sections/{name}/{page<[1-9]\d*>}', name: 'section')]
    public function section(string $name, int $page = 1): Response
    {
        $section = Section::tryFrom($name) ?? throw $this->createNotFoundException('No such section.');
        return $this->render('journal/list.html.twig', ['title' => $section->label(), 'page' => $this->articles->published($page, $section)]);
    }

    #[Route('/tags/{name}/{page<[1-9]\d*>}', name: 'tag')]
    public function tag(string $name, int $page = 1): Response
    {
        $tags = $this->manager->getRepository(Tag::class)->findBy(['name' => $name]);
        return $this->render('journal/list.html.twig', ['title' => "#$name", 'page' => $this->articles->published($page, tags: $tags)]);
    }

    #[Route('/feed.xml', name: 'feed', format: 'atom')]
    public function feed(): Response
    {
        return $this->render('journal/feed.xml.twig', ['page' => $this->articles->published(1)])->setSharedMaxAge(600);
    }

    #[Route('/search', name: 'search')]
    public function search(Request $request): Response
    {
        $form = $this->createForm(SearchType::class)->handleRequest($request);
        $page = $form->isSubmitted() && $form->isValid() ? $this->articles->published(1, ...$form->getData()) : null;
        return $this->renderForm('journal/search.html.twig', ['form' => $form, 'page' => $page]);
    }

    #[Route('/articles/{slug}', name: 'article', methods: ['GET', 'POST'])]
    public function article(Article $article, Request $request, MessageBusInterface $bus): Response
    {
        $this->denyAccessUnlessGranted('read', $article);
        $comment = new Comment($article);
        $comment->name = $this->getUser()?->displayName;
        $form = $this->createForm(CommentType::class, $comment)->handleRequest($request);
        if ($form->isSubmitted() && $form->isValid()) {
            $this->manager->persist($comment);
            $this->manager->flush();
            $bus->dispatch(new CommentPosted($article->getId()));
            $this->addFlash('success', 'flash.thanks');
            return $this->redirectToRoute('article', ['slug' => $article->slug], Response::HTTP_SEE_OTHER);
        }
        return $this->renderForm('journal/article.html.twig', ['article' => $article, 'form' => $form]);
    }

    public function tagCloud(Figures $figures): Response
    {
        return $this->render('journal/tags.html.twig', ['tags' => $figures->tags()]);
    }
}
