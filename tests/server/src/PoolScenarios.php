<?php

declare(strict_types=1);

namespace Tusk\Tests\Server;

use Tusk\Paths\Builds;

/** What one pool of an FPM master sets holds in that pool, whatever the others have compiled. */
final class PoolScenarios implements Scenarios
{
    private const ROUNDS = 30;

    public function scenarios(string $version): iterable
    {
        if ($version !== Server::FPM_VERSION) {
            return;
        }
        $disabled = 'php_admin_value[disable_functions] = strrev,strpos';
        yield 'disable_functions' => fn(Pool $pool) => $this->staysOn($pool, $disabled, 'undefined function');
        yield 'an extension of its own' => fn(Pool $pool) => $this->staysOn(
            $pool,
            "$disabled\nphp_admin_value[extension] = {$pool->site->compileExtension('overrider', $version)}",
            "distance: -7\ncapital: -7\nemptiness: -7",
        );
        $causes = ['tusk.enable' => '0', 'opcache.protect_memory' => '1', 'disable_classes' => 'SplFixedArray'];
        foreach ($causes as $name => $value) {
            yield $name => fn(Pool $pool) => $this->standsAside($pool, "php_admin_value[$name] = $value", $name);
        }
        yield 'any other setting of Tusk is refused' => $this->refusesOtherSettings(...);
        yield "disable_functions takes Tusk's in any case" => $this->disablesTusksFunctions(...);
    }

    private function playBoth(Pool $pool, string $lines): string
    {
        $pool->site->addFixture('builtins');
        // From 8.4 on, opcache's data flow pass has a built-in called by its place in the table of functions. That is
        // another one in a pool that has removed some, also without Tusk.
        $settings = Builds::isAtLeast($pool->version, '8.4') ? ['opcache.optimization_level=0x7FFEBF1F'] : [];
        $pool->start($settings, pools: ['other' => $lines]);
        // The engine binds a call as it compiles it, so the open pool goes first in both plays.
        $pool->expect('index.php', "reverse: 'cba'");
        $pool->tusk?->warm('index.php', 'App\reverse', anew: false);
        for ($round = 0; $round < self::ROUNDS; $round++) {
            $page = $pool->get('other:index.php');
            $pool->expect('index.php', "reverse: 'cba'");
        }
        $pool->tusk?->expectRunsCompiled('index.php');
        return $page;
    }

    private function staysOn(Pool $pool, string $lines, string $text): void
    {
        $page = $this->playBoth($pool, $lines);
        Failure::unless(str_contains($page, $text), "the pool's settings do nothing:\n$page");
        $pool->tusk?->expectRunsCompiled('other:index.php');
    }

    private function standsAside(Pool $pool, string $lines, string $cause): void
    {
        $this->playBoth($pool, $lines);
        $pool->site->addFixture('callee', 'fresh');
        $pool->expect('other:fresh/index.php', 'sum');
        $pool->expect('fresh/index.php', 'sum');
        if ($pool->tusk !== null) {
            $status = $pool->tusk->status('other:');
            Failure::unless(!$status['enabled'] && str_contains($status['reason'], $cause), json_encode($status));
            Failure::unless($status['entries'] === 0, 'it has run compiled code');
            $pool->tusk->warm('fresh/index.php', 'loop', anew: false);
        }
    }

    private function refusesOtherSettings(Pool $pool): void
    {
        $pool->site->write('index.php', '<?php echo ini_get("tusk.cache_size") ?: "128M";');
        $pool->start(pools: ['other' => 'php_admin_value[tusk.cache_size] = 1M']);
        $pool->expect('other:index.php', '128M');
        $pool->tusk?->expectWarning('Tusk ignores tusk.cache_size for one pool');
    }

    private function disablesTusksFunctions(Pool $pool): void
    {
        $pool->site->write('index.php', '<?php foreach (["dump", "disable", "status"] as $name) '
            . 'echo (int) function_exists("Tusk\\\\$name");');
        $pool->start(['disable_functions="Tusk\Dump"'], pools: [
            'other' => 'php_admin_value[disable_functions] = "exec, TUSK\disable"',
        ]);
        $found = [$pool->fetch('index.php'), $pool->fetch('other:index.php')];
        Failure::unless($pool->tusk === null || $found === ['011', '001'], json_encode($found));
    }
}
