<?php

declare(strict_types=1);

namespace Journal\Doctrine;

use Doctrine\DBAL\DriverManager;
use Doctrine\ORM\Configuration;
use Doctrine\ORM\EntityManager;
use Doctrine\ORM\Events;
use Doctrine\ORM\Mapping\Driver\AttributeDriver;
use Journal\EventListener\FiguresExpiry;
use Psr\Cache\CacheItemPoolInterface;

final class ManagerFactory
{
    public function __construct(
        private readonly CacheItemPoolInterface $cache,
        private readonly string $project,
        private readonly FiguresExpiry $expiry,
    ) {
    }

    public function __invoke(): EntityManager
    {
        $configuration = new Configuration();
        $configuration->setMetadataDriverImpl(new AttributeDriver(["$this->project/src/Entity"]));
        $configuration->setMetadataCache($this->cache);
        $configuration->setQueryCache($this->cache);
        $configuration->setProxyDir("$this->project/var/proxies");
        $configuration->setProxyNamespace('Proxies');
        $configuration->setAutoGenerateProxyClasses(false);

        $connection = DriverManager::getConnection(['driver' => 'pdo_sqlite', 'path' => "$this->project/var/journal.sqlite"]);
        $connection->executeStatement('PRAGMA synchronous = OFF');
        $manager = new EntityManager($connection, $configuration);
        $manager->getEventManager()->addEventListener(Events::postFlush, $this->expiry);
        return $manager;
    }
}
