<?php

declare(strict_types=1);

namespace Journal\Security;

use Symfony\Component\HttpFoundation\{JsonResponse, Request, Response};
use Symfony\Component\Security\Core\Authentication\Token\TokenInterface;
use Symfony\Component\Security\Core\Exception\AuthenticationException;
use Symfony\Component\Security\Http\Authenticator\AbstractAuthenticator;
use Symfony\Component\Security\Http\Authenticator\Passport\Badge\UserBadge;
use Symfony\Component\Security\Http\Authenticator\Passport\Credentials\PasswordCredentials;
use Symfony\Component\Security\Http\Authenticator\Passport\Passport;

/** Reads LOGIN:PASSWORD from a header. */
final class TokenAuthenticator extends AbstractAuthenticator
{
    private const HEADER = 'X-Token';

    public function supports(Request $request): bool
    {
        return $request->headers->has(self::HEADER);
    }

    public function authenticate(Request $request): Passport
    {
        [$login, $password] = explode(':', $request->headers->get(self::HEADER), 2) + [1 => ''];
        return new Passport(new UserBadge($login), new PasswordCredentials($password));
    }

    public function onAuthenticationSuccess(Request $request, TokenInterface $token, string $firewallName): ?Response
    {
        return null;
    }

    public function onAuthenticationFailure(Request $request, AuthenticationException $exception): Response
    {
        return new JsonResponse(['refused' => $exception->getMessageKey()], Response::HTTP_UNAUTHORIZED);
    }
}
