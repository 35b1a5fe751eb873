<?php

declare(strict_types=1);

namespace Journal\Security;

use Journal\Entity\Article;
use Symfony\Component\Security\Core\Authentication\Token\TokenInterface;
use Symfony\Component\Security\Core\Authorization\Voter\Voter;
use Symfony\Component\Security\Core\Security;

final class ArticleVoter extends Voter
{
    public function __construct(private readonly Security $security)
    {
    }

    protected function supports(string $attribute, mixed $subject): bool
    {
        return $subject instanceof Article && in_array($attribute, ['read', 'edit'], true);
    }

    /** @param Article $subject */
    protected function voteOnAttribute(string $attribute, mixed $subject, TokenInterface $token): bool
    {
        return ($attribute === 'read' && $subject->state === 'published')
            || $subject->author === $token->getUser()
            || $this->security->isGranted('ROLE_EDITOR');
    }
}
