<?php

declare(strict_types=1);

namespace Tusk\Tests\Threads;

use Tusk\Tests\Server\Failure;

/** Reads ThreadSanitizer's reports, and has the scenario that shows that it makes any. */
final class Sanitizer implements Scenarios
{
    /** GCC 12's run-time library cannot cope with all the layouts of newer kernels. */
    public const PREFIX = ['setarch', '--addr-no-randomize'];
    /** Code that is instrumented, and the libraries that work for it. */
    private const OURS = '/^(tusk\.so|racer\.so|host|libstdc\+\+|libfmt)/';

    /** @var list<string> */
    private array $readFiles = [];

    public function __construct(private readonly string $folder)
    {
    }

    public function scenarios(): iterable
    {
        yield 'sanitizer/a race in an extension is reported' => function (Stage $stage): void {
            $stage->start(new Host(), ["zend_extension={$stage->setup->programs}/racer.so"]);
            $stage->load(600);
            $stage->server->stop();
            Failure::unless(str_contains($this->summary(), 'racer.cpp'), 'it is not');
        };
    }

    /** @return array<string, string> */
    public function environment(): array
    {
        // By default, the use of one listening socket would count as synchronisation, and hide races.
        // The longest history is needed to tell whose an earlier access was.
        $options = "log_path=$this->folder/report io_sync=0 history_size=7 exitcode=0 ";
        return ['TSAN_OPTIONS' => $options . getenv('TSAN_OPTIONS')];
    }

    /** What counts of the reports since the last call: a line for each, and the first in full. */
    public function summary(): string
    {
        $files = array_diff(glob("$this->folder/report.*"), $this->readFiles);
        array_push($this->readFiles, ...$files);
        $parts = preg_split('/^={18}\n/m', implode(array_map(file_get_contents(...), $files)));
        $reports = array_values(array_filter($parts, $this->counts(...)));
        if ($reports === []) {
            return '';
        }
        preg_match_all('/^SUMMARY: .*/m', implode($reports), $lines);
        return implode("\n", [...array_unique($lines[0]), $reports[0], 'All are in ' . implode(' ', $files)]);
    }

    /**
     * PHP is not instrumented: the sanitizer sees its calls to the C library, but not the plain stores by which
     * opcache publishes their results. So a data race counts only if neither access is such a call. Any other report
     * counts if Tusk is on one of its stacks, or if it has no stack, as when the sanitizer gives up.
     */
    private function counts(string $report): bool
    {
        preg_match_all('/(?:^ +#\d+ .*\n)+|^ +\[failed to restore the stack\]/m', $report, $stacks);
        $modules = array_map($this->modulesOf(...), $stacks[0]);
        if (str_contains($report, 'ThreadSanitizer: data race')) {
            $isOurs = fn(array $stack): bool => $stack === [] || preg_match(self::OURS, $stack[0]);
            return $isOurs($modules[0] ?? []) && $isOurs($modules[1] ?? []);
        }
        if ($modules === []) {
            return trim(preg_replace('/^ThreadSanitizer: reported \d+ warnings$/m', '', $report)) !== '';
        }
        return preg_grep('/^(tusk|racer)\.so/', array_merge(...$modules)) !== [];
    }

    /** @return list<string> the binary of each frame, but for the sanitizer's own */
    private function modulesOf(string $stack): array
    {
        preg_match_all('/\((?!libtsan)([^ ()]+)\+0x[0-9a-f]+\)/', $stack, $matches);
        return $matches[1];
    }
}
