<?php

declare(strict_types=1);

namespace Journal\Form;

use Doctrine\ORM\EntityManagerInterface;
use Journal\Entity\Tag;
use Symfony\Bridge\Doctrine\Form\DataTransformer\CollectionToArrayTransformer;
use Symfony\Component\Form\{AbstractType, CallbackTransformer, FormBuilderInterface};
use Symfony\Component\Form\Extension\Core\Type\TextType;

/** Tags as one line, with commas between. */
final class TagListType extends AbstractType
{
    public function __construct(private readonly EntityManagerInterface $manager)
    {
    }

    public function getParent(): string
    {
        return TextType::class;
    }

    public function buildForm(FormBuilderInterface $builder, array $options): void
    {
        $builder
            ->addModelTransformer(new CollectionToArrayTransformer())
            ->addViewTransformer(new CallbackTransformer(static fn(array $tags): string => implode(', ', $tags), $this->parse(...)));
    }

    /** @return list<Tag> */
    private function parse(?string $line): array
    {
        $tags = $this->manager->getRepository(Tag::class);
        $names = array_unique(preg_split('/[\s,]+/', (string) $line, flags: PREG_SPLIT_NO_EMPTY));
        return array_map(static fn(string $name): Tag => $tags->findOneBy(['name' => $name]) ?? new Tag($name), $names);
    }
}
