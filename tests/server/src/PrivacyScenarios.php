<?php

declare(strict_types=1);

namespace Tusk\Tests\Server;

/** A script learns nothing from Tusk of a file that it may not read. */
final class PrivacyScenarios implements Scenarios
{
    /** The shop's names and strings, its path, and a default value as a dump would show it. */
    private const SECRETS = '~hidden|shop/|48151623|2debc47~i';
    private const NOBODY = "user = nobody\ngroup = nogroup";

    public function scenarios(string $version): iterable
    {
        yield 'opcache.restrict_api' => $this->restrictsFunctions(...);
        if ($version !== Server::FPM_VERSION) {
            return;
        }
        foreach (['pgo', 'live'] as $mode) {
            yield "open_basedir, $mode" => fn(Pool $pool) => $this->keepsApart(
                $pool,
                "php_admin_value[open_basedir] = {$pool->site->path('blog')}:{$pool->site->path('library.php')}",
                ["tusk.mode=$mode"],
            );
        }
        yield 'another user' => fn(Pool $pool)
            => $this->keepsApart($pool, self::asRoot(self::NOBODY), ['tusk.symbols=perf-map']);
        yield 'sampled stacks' => $this->keepsSamplesApart(...);
        yield 'the same path in another chroot' => $this->keepsChrootsApart(...);
    }

    private static function asRoot(string $lines): string
    {
        return posix_geteuid() === 0 ? $lines : throw new Skip('only root can give a pool this');
    }

    private function arrange(Site $site): void
    {
        $site->addFixture('neighbours');
        $site->copy('shop.php', 'shop/index.php');
        $site->copy('look.php', 'shop/look.php');
        $site->copy('look.php', 'blog/look.php');
        foreach (['.' => 0755, 'shop' => 0700, 'blog' => 0777] as $folder => $mode) {
            chmod($site->path($folder), $mode);
        }
    }

    /** @param list<string> $settings */
    private function keepsApart(Pool $pool, string $lines, array $settings): void
    {
        if ($pool->tusk === null) {
            return;
        }
        $this->arrange($pool->site);
        $pool->start(['extension=posix', 'tusk.inspect=1', ...$settings], pools: ['blog' => $lines]);
        $pool->allowCrashes();
        for ($round = 0; $round < 5; $round++) {
            $pool->fetch('shop/index.php');
        }
        $this->expectHidden($pool, 'shop/look.php', 'blog:blog/look.php');
        $pool->await($pool->send('shop/index.php?exclude&crash'));
        Failure::unless($pool->tusk->status()['crashes'] !== [], 'the shop has not crashed');
        $this->expectHidden($pool, 'shop/look.php', 'blog:blog/look.php');
        array_map(fn(int $worker) => @unlink("/tmp/perf-$worker.map"), $pool->server->workers());
    }

    /** The shop's time goes to a library that both may read, and to a function that has no record. */
    private function keepsSamplesApart(Pool $pool): void
    {
        if ($pool->tusk === null) {
            return;
        }
        $this->arrange($pool->site);
        $pool->site->write('library.php', '<?php function digest() { password_hash("a", PASSWORD_BCRYPT); }');
        $pool->site->write('shop/index.php', '<?php require "../library.php";
            function hidden_sign() { digest(); password_verify("a", password_hash("a", PASSWORD_BCRYPT)); }
            hidden_sign();');
        $lines = "php_admin_value[open_basedir] = {$pool->site->path('blog')}:{$pool->site->path('library.php')}";
        $pool->start(['tusk.inspect=1', 'tusk.only=digest,own_work'], pools: ['blog' => $lines]);
        $pool->fetch('shop/index.php');
        Failure::unless(str_contains($pool->fetch('shop/look.php'), '"password_verify"'), 'the shop has no samples');
        $this->expectHidden($pool, 'shop/look.php', 'blog:blog/look.php');
        Failure::unless(!str_contains($pool->fetch('blog:blog/look.php'), 'password_'), "it sees the shop's samples");
    }

    private function keepsChrootsApart(Pool $pool): void
    {
        if ($pool->tusk === null) {
            return;
        }
        $this->arrange($pool->site);
        $pool->site->copy('library.php', 'shop/library.php');
        $pool->site->write('blog/index.php', '<?php');
        $pool->site->write('blog/library.php', '<?php');
        $roots = [];
        foreach (['shop', 'blog'] as $name) {
            $roots[$name] = self::asRoot("chroot = {$pool->site->path($name)}");
        }
        $pool->start(['opcache.validate_root=1'], pools: $roots);
        $pool->fetch('shop:/index.php');
        $this->expectHidden($pool, 'shop:/look.php', 'blog:/look.php');
    }

    private function expectHidden(Pool $pool, string $ownView, string $otherView): void
    {
        $own = $pool->fetch($ownView);
        Failure::unless(str_contains($own, 'hidden_sign'), "the shop does not see its own code:\n$own");
        $other = $pool->fetch($otherView);
        Failure::unless(str_contains($other, 'own_work'), "the blog does not see its own code:\n$other");
        $leaks = preg_match(self::SECRETS, $other, $match, PREG_OFFSET_CAPTURE);
        Failure::unless(!$leaks, 'the blog sees ' . substr($other, max(0, ($match[0][1] ?? 0) - 100), 200));
    }

    private function restrictsFunctions(Pool $pool): void
    {
        if ($pool->tusk === null) {
            return;
        }
        $pool->site->write('index.php', '<?php
            foreach (get_extension_funcs("tusk") as $name) {
                $arguments = (new ReflectionFunction($name))->getNumberOfRequiredParameters() ? ["x"] : [];
                try { $isRefused = @$name(...$arguments) === false; } catch (RuntimeException) { $isRefused = true; }
                echo $isRefused ? "refused " : "$name ";
            }');
        $pool->start(["opcache.restrict_api={$pool->site->path('admin')}"]);
        $page = $pool->fetch('index.php');
        Failure::unless($page === str_repeat('refused ', 7), $page);
        $pool->tusk->expectStatus(fn(array $status): bool => $status['enabled'], 'a refused call has worked');
    }
}
