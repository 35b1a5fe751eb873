<?php

declare(strict_types=1);

namespace Journal\Message;

final class CommentPosted
{
    public function __construct(public readonly int $articleId = 0)
    {
    }
}
