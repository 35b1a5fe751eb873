<?php

declare(strict_types=1);

// Debian's autoloaders, one for each package, as its own applications load them.
$libraries = [
    'Symfony/Bundle/FrameworkBundle', 'Symfony/Bundle/SecurityBundle', 'Symfony/Bundle/TwigBundle',
    'Symfony/Bridge/Doctrine', 'Doctrine/ORM', 'League/CommonMark',
    'Twig/Extra/TwigExtraBundle', 'Twig/Extra/Markdown', 'Twig/Extra/String',
];
$components = [
    'Asset', 'ExpressionLanguage', 'Form', 'Intl', 'Messenger', 'Mime', 'Serializer', 'Translation', 'Validator',
    'WebLink', 'Workflow', 'Yaml',
];
foreach ([...$libraries, ...preg_replace('/^/', 'Symfony/Component/', $components)] as $library) {
    require_once "$library/autoload.php";
}

spl_autoload_register(static function (string $class): void {
    $file = __DIR__ . '/src/' . strtr(substr($class, strlen('Journal\\')), '\\', '/') . '.php';
    if (str_starts_with($class, 'Journal\\') && is_file($file)) {
        require $file;
    }
});
