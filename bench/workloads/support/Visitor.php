<?php

declare(strict_types=1);

namespace Workload;

/** One browser's session with an application. */
final class Visitor
{
    /**
     * @param list<Step|list<Step>> $errands may come in any order, and beside those of other visitors
     * @param list<Step> $arrival such as logging in
     * @param list<Step> $departure
     */
    public function __construct(
        public readonly array $errands,
        public readonly array $arrival = [],
        public readonly array $departure = [],
    ) {
    }
}
