<?php

declare(strict_types=1);

namespace Journal\Entity;

use Doctrine\ORM\Mapping as ORM;
use Symfony\Component\Security\Core\User\PasswordAuthenticatedUserInterface;
use Symfony\Component\Security\Core\User\UserInterface;
use Symfony\Component\Serializer\Annotation\Groups;
use Symfony\Component\Validator\Constraints as Assert;

#[ORM\Entity]
class Author implements UserInterface, PasswordAuthenticatedUserInterface
{
    use Identified;

    #[ORM\Column, Assert\NotBlank, Groups(['list'])]
    public string $displayName;

    #[ORM\Embedded, Assert\Valid]
    public Address $address;

    /** @param list<string> $roles */
    public function __construct(
        #[ORM\Column(unique: true)] private string $login,
        #[ORM\Column] private string $password,
        #[ORM\Column(type: 'json')] private array $roles,
    ) {
        $this->displayName = ucfirst($login);
        $this->address = new Address();
    }

    public function getUserIdentifier(): string
    {
        return $this->login;
    }

    public function getUsername(): string
    {
        return $this->login;
    }

    /** @return list<string> */
    public function getRoles(): array
    {
        return $this->roles;
    }

    public function getPassword(): string
    {
        return $this->password;
    }

    public function setPassword(string $hash): void
    {
        $this->password = $hash;
    }

    public function getSalt(): ?string
    {
        return null;
    }

    public function eraseCredentials(): void
    {
    }
}
