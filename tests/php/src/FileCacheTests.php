<?php

declare(strict_types=1);

namespace Tusk\Tests;

/** A PHP with Tusk and one without can share opcache's file cache. */
final class FileCacheTests
{
    private const PROGRAM = __DIR__ . '/../fixtures/declarations.php';

    public function __construct(private readonly Php $php)
    {
    }

    /** @return iterable<string, \Closure> */
    public function tests(): iterable
    {
        foreach (['behind shared memory' => 0, 'alone' => 1] as $title => $isOnly) {
            $php = $this->php->withOpcache()->with("opcache.file_cache_only=$isOnly");
            yield "$title, written with Tusk" => fn() => $this->share($php, [true, false, true]);
            yield "$title, written without Tusk" => fn() => $this->share($php, [false, true]);
        }
        yield 'while opcache is off' => function (): void {
            $php = $this->php->withOpcache()->with('opcache.enable_cli=0', 'opcache.file_cache=' . sys_get_temp_dir());
            $program = realpath(self::PROGRAM);
            $this->expectCompiled($php->withTusk(...Mode::Profiled->settings())->run($program), $program);
        };
    }

    /** @param list<bool> $runsWithTusk */
    private function share(Php $php, array $runsWithTusk): void
    {
        $directory = new ScratchDirectory();
        copy(self::PROGRAM, $program = "$directory->path/program.php");
        $reference = $php->with('opcache.enable_cli=0')->run($program);
        $reference->expectStatus(0);
        $php = $php->with("opcache.file_cache=$directory->path", 'opcache.validate_timestamps=0');
        foreach ($runsWithTusk as $withTusk) {
            $outcome = ($withTusk ? $php->withTusk(...Mode::Profiled->settings()) : $php)->run($program);
            $outcome->expectSameAs($reference);
            $withTusk && $this->expectCompiled($outcome, $program);
            // From now on, only the file cache has the program.
            file_put_contents($program, '<?php echo "compiled anew";');
        }
    }

    private function expectCompiled(Outcome $outcome, string $program): void
    {
        $outcome->expect($outcome->log->enteredCompiledCode() && $outcome->stderr === '', 'Tusk is off, or warns');
        $outcome->expect($outcome->log->hasTranslationIn($program, 'optimized'), 'nothing was optimised');
        foreach (['plain', 'nested', 'Shape::area', 'Bag::size', 'Counts::count', 'squares'] as $function) {
            $outcome->expect($outcome->log->hasTranslationOf($function), "$function was not compiled");
        }
    }
}
