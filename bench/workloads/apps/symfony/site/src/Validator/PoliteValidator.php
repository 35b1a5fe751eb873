<?php

declare(strict_types=1);

namespace Journal\Validator;

use Symfony\Component\Validator\Constraint;
use Symfony\Component\Validator\ConstraintValidator;

use function Symfony\Component\String\u;

final class PoliteValidator extends ConstraintValidator
{
    /** @param Polite $constraint */
    public function validate(mixed $value, Constraint $constraint): void
    {
        foreach ($constraint->rudeWords as $word) {
            if (u($value)->ignoreCase()->containsAny($word)) {
                $this->context->buildViolation('Please do without "{{ word }}".', ['{{ word }}' => $word])->addViolation();
            }
        }
    }
}
