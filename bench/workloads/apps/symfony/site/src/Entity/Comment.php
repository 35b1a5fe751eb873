<?php

declare(strict_types=1);

namespace Journal\Entity;

use Doctrine\ORM\Mapping as ORM;
use Journal\Validator\Polite;
use Symfony\Component\Serializer\Annotation\Groups;
use Symfony\Component\Validator\Constraints as Assert;

#[ORM\Entity]
class Comment
{
    use Identified;

    #[ORM\Column(length: 60), Assert\NotBlank, Groups(['full'])]
    public ?string $name = null;

    #[ORM\Column, Assert\NotBlank, Assert\Email]
    public ?string $email = null;

    #[ORM\Column(type: 'text'), Assert\NotBlank, Assert\Length(min: 10), Polite, Groups(['full'])]
    public ?string $body = null;

    #[ORM\Column, Assert\Range(min: 1, max: 5), Groups(['full'])]
    public int $stars = 3;

    public function __construct(#[ORM\ManyToOne(inversedBy: 'comments')] public Article $article)
    {
    }
}
