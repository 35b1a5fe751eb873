<?php

declare(strict_types=1);

namespace Journal\EventListener;

use Symfony\Component\EventDispatcher\EventSubscriberInterface;
use Symfony\Component\HttpKernel\Event\ControllerEvent;
use Symfony\Component\HttpKernel\Event\ResponseEvent;
use Symfony\Component\Security\Http\Event\LoginSuccessEvent;
use Symfony\Component\Workflow\Event\CompletedEvent;

/** Says in a header what happened during the request. */
final class Audit implements EventSubscriberInterface
{
    /** @var list<string> */
    private array $notes = [];

    public static function getSubscribedEvents(): array
    {
        return [
            ControllerEvent::class => 'onController',
            LoginSuccessEvent::class => 'onLogin',
            'workflow.review.completed' => 'onTransition',
            ResponseEvent::class => ['onResponse', -10],
        ];
    }

    public function onController(ControllerEvent $event): void
    {
        $this->notes[] = $event->getRequest()->attributes->get('_route', 'fragment');
    }

    public function onLogin(LoginSuccessEvent $event): void
    {
        $this->notes[] = "{$event->getUser()->getUserIdentifier()}@{$event->getFirewallName()}";
    }

    public function onTransition(CompletedEvent $event): void
    {
        $this->notes[] = $event->getTransition()->getName();
    }

    public function onResponse(ResponseEvent $event): void
    {
        if ($event->isMainRequest()) {
            $event->getResponse()->headers->set('X-Audit', implode(' ', $this->notes));
        }
    }
}
