<?php

declare(strict_types=1);

namespace Tusk\Tests\Corpus\Web;

/** A visitor did not get the page that it came for, so its later steps make no sense. */
final class Derailed extends \RuntimeException
{
}
