<?php

// usage: soak.php SECONDS REQUESTS_A_SECOND

declare(strict_types=1);

namespace Tusk\Tests\Server;

use Tusk\Tests\Corpus\Web\Application;
use Tusk\Tests\Corpus\Web\Instance;

require __DIR__ . '/../autoload.php';
require __DIR__ . '/../../corpus/autoload.php';

$site = new Site(sys_get_temp_dir() . '/tusk-soak-' . bin2hex(random_bytes(6)));
$soak = new ApplicationSoak();
$instances = [];
try {
    foreach (Application::all() as $application) {
        $instances[] = $instance = new Instance($application, $site->path($application->name));
        $instance->startAfresh();
        $soak->add($application, $instance);
    }
    $soak->run((int) $argv[1], (float) $argv[2]);
} finally {
    array_map(fn(Instance $each) => $each->stop(), $instances);
    $site->remove();
}
