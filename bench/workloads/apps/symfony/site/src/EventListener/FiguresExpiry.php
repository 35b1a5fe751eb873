<?php

declare(strict_types=1);

namespace Journal\EventListener;

use Journal\Service\Figures;
use Symfony\Contracts\Cache\TagAwareCacheInterface;

final class FiguresExpiry
{
    public function __construct(private readonly TagAwareCacheInterface $cacheFigures)
    {
    }

    public function postFlush(): void
    {
        $this->cacheFigures->invalidateTags([Figures::CACHE_TAG]);
    }
}
