<?php

declare(strict_types=1);

namespace Tusk\Tests;

/** tusk.exclude and tusk.only take what people type. */
final class SelectionTests
{
    private const PROGRAM = __DIR__ . '/../fixtures/selected.php';
    private const CART = ['App\Cart::total', '{closure:4}', 'App\Cart::count'];
    private const ALL = [...self::CART, 'App\Cartography::draw', 'App\helper', 'parse'];
    private const MATCHES = [
        'App\Cart' => self::CART,
        '\app\CART::*' => self::CART,
        'App\Cart::class' => self::CART,
        'App\Cart::total()' => ['App\Cart::total'],
        'App\Cart->total' => ['App\Cart::total'],
        'App\*' => [...self::CART, 'App\Cartography::draw', 'App\helper'],
        '*::draw' => ['App\Cartography::draw'],
        '\parse' => ['parse'],
        'parse()' => ['parse'],
        '{closure}' => ['{closure:4}'],
        'parse@/*/selected.php' => ['parse'],
        'parse@/elsewhere' => [],
        'Cart' => [],
    ];
    private const UNREADABLE = ['vendor/twig', 'App:Cart', 'parse($text)', '{mian}', 'two words', 'parse@here'];

    public function __construct(private readonly Php $php)
    {
    }

    /** @return iterable<string, \Closure> */
    public function tests(): iterable
    {
        foreach (['without opcache' => $this->php, 'with opcache' => $this->php->withOpcache()] as $how => $php) {
            foreach (self::MATCHES as $item => $functions) {
                yield "$item $how" => fn() => $this->matches($php, $item, $functions);
            }
        }
        foreach (self::UNREADABLE as $item) {
            yield "$item gets a warning" => fn() => $this->warnsOf($item);
        }
    }

    /** @param list<string> $functions */
    private function matches(Php $php, string $item, array $functions): void
    {
        foreach (['only' => $functions, 'exclude' => array_diff(self::ALL, $functions)] as $list => $expected) {
            $outcome = $php->withTusk(...Mode::Profiled->settings())->with("tusk.$list='$item'")->run(self::PROGRAM);
            $compiled = array_filter(self::ALL, $outcome->log->hasTranslationOf(...));
            $outcome->expect([...$compiled] === [...$expected], "$list compiles " . implode(', ', $compiled));
            $counts = $outcome->report()['status'][$list];
            $outcome->expect($counts === [$item => count($functions)], 'it counts ' . json_encode($counts));
            $outcome->expect($outcome->stderr === '', 'it warns');
        }
    }

    private function warnsOf(string $item): void
    {
        $outcome = $this->php->withTusk(...Mode::Profiled->settings())->with("tusk.exclude='$item, parse'")
            ->run(self::PROGRAM);
        $outcome->expect(str_contains($outcome->stderr, "Tusk ignores \"$item\" in tusk.exclude"), 'no warning');
        $outcome->expect($outcome->report()['status']['exclude'] === ['parse' => 1], 'the other item is lost');
        $outcome->expect($outcome->log->hasTranslationOf('App\helper'), 'Tusk is off');
    }
}
