<?php

declare(strict_types=1);

namespace Journal\Entity;

use Doctrine\ORM\Mapping as ORM;

trait Identified
{
    #[ORM\Id, ORM\GeneratedValue, ORM\Column]
    protected ?int $id = null;

    public function getId(): ?int
    {
        return $this->id;
    }
}
