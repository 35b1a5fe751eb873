<?php

declare(strict_types=1);

namespace Journal\Serializer;

use Journal\Entity\Article;
use Symfony\Component\Routing\Generator\UrlGeneratorInterface;
use Symfony\Component\Serializer\Normalizer\NormalizerInterface;
use Symfony\Component\Serializer\Normalizer\ObjectNormalizer;

final class ArticleNormalizer implements NormalizerInterface
{
    public function __construct(private readonly ObjectNormalizer $objects, private readonly UrlGeneratorInterface $router)
    {
    }

    public function supportsNormalization(mixed $data, ?string $format = null): bool
    {
        return $data instanceof Article;
    }

    /**
     * @param Article $object
     * @param array<string, mixed> $context
     * @return array<string, mixed>
     */
    public function normalize(mixed $object, ?string $format = null, array $context = []): array
    {
        return $this->objects->normalize($object, $format, $context) + [
            'tags' => array_map(strval(...), $object->getTags()->getValues()),
            'url' => $this->router->generate('article', ['slug' => $object->slug], UrlGeneratorInterface::ABSOLUTE_URL),
        ];
    }
}
