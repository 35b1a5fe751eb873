<?php

declare(strict_types=1);

namespace Journal\EventListener;

use Symfony\Component\EventDispatcher\Attribute\AsEventListener;
use Symfony\Component\HttpFoundation\JsonResponse;
use Symfony\Component\HttpKernel\Event\ExceptionEvent;
use Symfony\Component\Serializer\Exception\UnexpectedValueException;

#[AsEventListener]
final class ApiErrors
{
    public function __invoke(ExceptionEvent $event): void
    {
        if ($event->getThrowable() instanceof UnexpectedValueException) {
            $event->setResponse(new JsonResponse(['unreadable' => $event->getThrowable()->getMessage()], 400));
        }
    }
}
