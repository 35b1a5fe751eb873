<?php

declare(strict_types=1);

namespace Journal;

use Doctrine\Common\Proxy\Autoloader;
use Symfony\Bundle\FrameworkBundle\FrameworkBundle;
use Symfony\Bundle\FrameworkBundle\Kernel\MicroKernelTrait;
use Symfony\Bundle\SecurityBundle\SecurityBundle;
use Symfony\Bundle\TwigBundle\TwigBundle;
use Symfony\Component\DependencyInjection\Loader\Configurator\ContainerConfigurator;
use Symfony\Component\Routing\Loader\Configurator\RoutingConfigurator;
use Twig\Extra\TwigExtraBundle\TwigExtraBundle;

final class Kernel extends \Symfony\Component\HttpKernel\Kernel
{
    use MicroKernelTrait;

    public function registerBundles(): iterable
    {
        return [new FrameworkBundle(), new SecurityBundle(), new TwigBundle(), new TwigExtraBundle()];
    }

    public function boot(): void
    {
        // A session may hold a proxy of its user.
        Autoloader::register("{$this->getProjectDir()}/var/proxies", 'Proxies');
        parent::boot();
    }

    public function getProjectDir(): string
    {
        return dirname(__DIR__);
    }

    private function configureContainer(ContainerConfigurator $container): void
    {
        $container->import('../config/*.yaml');
    }

    private function configureRoutes(RoutingConfigurator $routes): void
    {
        foreach (['Journal', 'Subscription', 'Account', 'Desk'] as $name) {
            $routes->import("Controller/{$name}Controller.php", 'annotation')
                ->prefix('/{_locale}')
                ->requirements(['_locale' => 'en|de|fr']);
        }
        $routes->import('Controller/ApiController.php', 'annotation')->prefix('/api');
        $routes->add('root', '/')
            ->controller('Symfony\Bundle\FrameworkBundle\Controller\RedirectController')
            ->defaults(['route' => 'home', '_locale' => 'en']);
    }
}
