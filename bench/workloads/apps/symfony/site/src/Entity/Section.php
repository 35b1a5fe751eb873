<?php

declare(strict_types=1);

namespace Journal\Entity;

enum Section: string
{
    case Travel = 'travel';
    case Workshop = 'workshop';
    case Garden = 'garden';
    case Letters = 'letters';

    public function label(): string
    {
        return "section.$this->value";
    }
}
