services:
    _defaults: { autowire: true, autoconfigure: true }

    Journal\:
        resource: ../src/
        exclude: [../src/Entity/, ../src/Kernel.php]

    # Debian has no DoctrineBundle, so the bridge is wired here.
    doctrine: { alias: Journal\Doctrine\Registry, public: true }
    Doctrine\Persistence\ManagerRegistry: '@doctrine'
    Doctrine\ORM\EntityManagerInterface:
        class: Doctrine\ORM\EntityManager
        factory: '@Journal\Doctrine\ManagerFactory'
    Journal\Doctrine\ManagerFactory:
        arguments: { $cache: '@cache.doctrine', $project: '%kernel.project_dir%' }
    Journal\Doctrine\EntityResolver:
        autoconfigure: false
        tags: [{ name: controller.argument_value_resolver, priority: 110 }]
    Symfony\Bridge\Doctrine\Form\Type\EntityType: ~
    Symfony\Bridge\Doctrine\Form\DoctrineOrmTypeGuesser: ~
    Symfony\Bridge\Doctrine\Validator\Constraints\UniqueEntityValidator:
        tags: [{ name: validator.constraint_validator, alias: doctrine.orm.validator.unique }]
    journal.user_provider:
        class: Symfony\Bridge\Doctrine\Security\User\EntityUserProvider
        arguments: { $classOrAlias: Journal\Entity\Author, $property: login }
