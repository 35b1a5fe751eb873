<?php

declare(strict_types=1);

namespace Journal\Controller;

use Doctrine\ORM\EntityManagerInterface;
use Journal\Entity\Author;
use Journal\Form\AddressType;
use Symfony\Bundle\FrameworkBundle\Controller\AbstractController;
use Symfony\Component\Form\Extension\Core\Type\PasswordType;
use Symfony\Component\HttpFoundation\{Request, Response};
use Symfony\Component\Routing\Annotation\Route;
use Symfony\Component\Security\Core\Validator\Constraints\UserPassword;
use Symfony\Component\Security\Http\Attribute\CurrentUser;
use Symfony\Component\Security\Http\Authentication\AuthenticationUtils;

final class AccountController extends AbstractController
{
    #[Route('/login', name: 'login')]
    public function login(AuthenticationUtils $attempt): Response
    {
        return $this->render('account/login.html.twig', [
            'login' => $attempt->getLastUsername(),
            'error' => $attempt->getLastAuthenticationError(),
        ]);
    }

    #[Route('/logout', name: 'logout')]
    public function logout(): never
    {
        throw new \LogicException('The firewall answers this route.');
    }

    #[Route('/profile', name: 'profile')]
    public function profile(#[CurrentUser] Author $author, Request $request, EntityManagerInterface $manager): Response
    {
        $form = $this->createFormBuilder($author)
            ->add('displayName', options: ['empty_data' => ''])
            ->add('address', AddressType::class)
            ->add('current', PasswordType::class, ['mapped' => false, 'constraints' => new UserPassword()])
            ->getForm()
            ->handleRequest($request);
        if ($form->isSubmitted() && $form->isValid()) {
            $manager->flush();
            $this->addFlash('success', 'flash.saved');
            return $this->redirectToRoute('profile');
        }
        return $this->renderForm('form.html.twig', ['title' => 'title.profile', 'form' => $form]);
    }
}
