<?php

declare(strict_types=1);

namespace Journal\Validator;

use Symfony\Component\Validator\Constraint;

#[\Attribute(\Attribute::TARGET_PROPERTY)]
final class Polite extends Constraint
{
    /** @var list<string> */
    public array $rudeWords = ['bilge', 'codswallop'];
}
