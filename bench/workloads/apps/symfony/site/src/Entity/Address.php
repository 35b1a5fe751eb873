<?php

declare(strict_types=1);

namespace Journal\Entity;

use Doctrine\ORM\Mapping as ORM;
use Symfony\Component\Validator\Constraints as Assert;

#[ORM\Embeddable]
class Address
{
    #[ORM\Column(nullable: true), Assert\NotBlank, Assert\Length(max: 40)]
    public ?string $town = 'Whitby';

    #[ORM\Column(nullable: true), Assert\Regex('/^\w[\w ]{2,8}$/')]
    public ?string $postcode = null;

    #[ORM\Column, Assert\Country]
    public string $country = 'GB';
}
