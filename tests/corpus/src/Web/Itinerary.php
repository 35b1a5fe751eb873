<?php

declare(strict_types=1);

namespace Tusk\Tests\Corpus\Web;

use Generator;
use Random\Engine\Mt19937;
use Random\Randomizer;
use Workload\Step;
use Workload\Visitor;

/** The order in which an application's visitors take their steps. The same seed gives the same order. */
final class Itinerary
{
    private readonly Randomizer $random;

    public function __construct(private readonly Application $application, int $seed)
    {
        $this->random = new Randomizer(new Mt19937($seed));
    }

    /**
     * Each visitor does its errands in a shuffled order, and the visitors take turns at random.
     *
     * @return Generator<string, Step> by the visitor's name
     */
    public function round(int $number): Generator
    {
        $steps = array_map($this->stepsOf(...), $this->application->visitors($number));
        $turns = [];
        foreach ($steps as $name => $own) {
            array_push($turns, ...array_fill(0, count($own), $name));
        }
        foreach ($this->random->shuffleArray($turns) as $name) {
            yield $name => array_shift($steps[$name]);
        }
    }

    /** @return list<Step> */
    private function stepsOf(Visitor $visitor): array
    {
        $errands = array_map(
            static fn (Step|array $errand): array => is_array($errand) ? $errand : [$errand],
            $this->random->shuffleArray($visitor->errands),
        );
        return [...$visitor->arrival, ...array_merge(...$errands), ...$visitor->departure];
    }
}
