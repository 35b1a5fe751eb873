<?php

declare(strict_types=1);

namespace Journal\Doctrine;

use Doctrine\ORM\EntityManagerInterface;
use Doctrine\Persistence\AbstractManagerRegistry;
use Doctrine\Persistence\Proxy;

/** Hands the one entity manager to the bridge's form types, validator and user provider. */
final class Registry extends AbstractManagerRegistry
{
    public function __construct(private readonly EntityManagerInterface $manager)
    {
        parent::__construct('ORM', ['default' => 'connection'], ['default' => 'manager'], 'default', 'default', Proxy::class);
    }

    protected function getService(string $name): object
    {
        return $name === 'manager' ? $this->manager : $this->manager->getConnection();
    }

    protected function resetService(string $name): void
    {
        $this->manager->clear();
    }
}
