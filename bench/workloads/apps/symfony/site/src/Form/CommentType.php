<?php

declare(strict_types=1);

namespace Journal\Form;

use Journal\Entity\Comment;
use Symfony\Component\Form\{AbstractType, FormBuilderInterface};
use Symfony\Component\Form\Extension\Core\Type\ChoiceType;
use Symfony\Component\OptionsResolver\OptionsResolver;

final class CommentType extends AbstractType
{
    public function buildForm(FormBuilderInterface $builder, array $options): void
    {
        $builder->add('name')->add('email')->add('body')->add('stars', ChoiceType::class, [
            'choices' => range(1, 5),
            'choice_label' => static fn(int $stars): string => str_repeat('★', $stars),
            'choice_translation_domain' => false,
        ]);
    }

    public function configureOptions(OptionsResolver $resolver): void
    {
        $resolver->setDefault('data_class', Comment::class);
    }
}
