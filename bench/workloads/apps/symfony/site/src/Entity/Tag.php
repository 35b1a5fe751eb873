<?php

declare(strict_types=1);

namespace Journal\Entity;

use Doctrine\ORM\Mapping as ORM;

#[ORM\Entity]
class Tag implements \Stringable
{
    use Identified;

    public function __construct(#[ORM\Column(unique: true)] public string $name)
    {
    }

    public function __toString(): string
    {
        return $this->name;
    }
}
