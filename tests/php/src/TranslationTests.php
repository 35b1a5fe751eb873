<?php

declare(strict_types=1);

namespace Tusk\Tests;

use Tusk\Paths\Builds;

/**
 * The optimised IR of small functions. Falling back to the engine's handler passes every comparison with the
 * interpreter, so only these show what is translated.
 */
final class TranslationTests
{
    /** @var array<string, list<TranslationCase>> by path */
    private array $cases = [];
    /** @var \WeakMap<TranslationCase, array<string, string>> */
    private \WeakMap $listings;

    public function __construct(private readonly bool $accepts)
    {
        $this->listings = new \WeakMap();
        foreach (glob(dirname(__DIR__) . '/translations/*.txt') as $path) {
            $this->cases[$path] = TranslationCase::readAll($path);
        }
    }

    /** @return iterable<string, \Closure> */
    public function tests(Php $php): iterable
    {
        // Its IR differs wherever it reaches the engine's globals, which is nearly everywhere.
        if (Builds::isThreadSafe($php->version)) {
            return;
        }
        foreach ($this->cases as $path => $cases) {
            foreach ($cases as $case) {
                if (Builds::isAtLeast($php->version, $case->leastVersion)) {
                    yield basename($path, '.txt') . ": $case->name" => fn() => $this->check($php, $case);
                }
            }
        }
    }

    /** Rewrites the expected IR of the tests that have run, if that was asked for. */
    public function finish(): void
    {
        foreach ($this->accepts ? $this->listings : [] as $case => $listings) {
            $case->accept($listings);
        }
        foreach ($this->accepts ? $this->cases : [] as $path => $cases) {
            TranslationCase::writeAll($path, $cases);
        }
    }

    private function check(Php $php, TranslationCase $case): void
    {
        $file = tmpfile();
        fwrite($file, $case->program());
        $outcome = $php->withOpcache()
            ->withTusk('tusk.threshold=2', 'tusk.optimize_threshold=20', 'tusk.dump=ir', 'tusk.exclude="{main}"')
            ->run(stream_get_meta_data($file)['uri']);
        $outcome->expectStatus(0);
        $listing = Listing::of('subject', $outcome->stderr);
        $outcome->expect($listing !== '', 'subject() was not optimised');
        $this->listings[$case] = [...$this->listings[$case] ?? [], $php->version => $listing];
        $isExpected = $this->accepts || $listing === $case->expectedOn($php->version);
        $outcome->expect($isExpected, "the IR is now this, which TUSK_ACCEPT=1 accepts:\n$listing");
    }
}
