<?php

declare(strict_types=1);

namespace Journal\Controller;

use Journal\Form\SubscriptionType;
use Symfony\Bundle\FrameworkBundle\Controller\AbstractController;
use Symfony\Component\HttpFoundation\{Request, Response};
use Symfony\Component\Routing\Annotation\Route;

final class SubscriptionController extends AbstractController
{
    #[Route('/subscribe', name: 'subscribe')]
    public function subscribe(Request $request): Response
    {
        $offer = ['price' => 1250, 'discount' => 0.1, 'start' => new \DateTime('2024-03-01 09:30'), 'gifts' => ['', '']];
        $form = $this->createForm(SubscriptionType::class, $offer)->handleRequest($request);
        if ($form->isSubmitted() && $form->isValid()) {
            $request->getSession()->set('subscription', $form->getData());
            return $this->redirectToRoute('receipt');
        }
        return $this->renderForm('form.html.twig', ['title' => 'title.subscribe', 'form' => $form]);
    }

    #[Route('/receipt', name: 'receipt')]
    public function receipt(Request $request): Response
    {
        $order = $request->getSession()->get('subscription') ?? throw $this->createNotFoundException('Nothing was ordered.');
        return $this->render('journal/receipt.html.twig', ['order' => $order]);
    }
}
