<?php

declare(strict_types=1);

namespace Journal\Form;

use Journal\Entity\{Section, Tag};
use Symfony\Bridge\Doctrine\Form\Type\EntityType;
use Symfony\Component\Form\{AbstractType, FormBuilderInterface};
use Symfony\Component\Form\Extension\Core\Type\{EnumType, TextType};
use Symfony\Component\OptionsResolver\OptionsResolver;
use Symfony\Component\Validator\Constraints\Length;

final class SearchType extends AbstractType
{
    public function buildForm(FormBuilderInterface $builder, array $options): void
    {
        $builder
            ->add('words', TextType::class, ['constraints' => new Length(min: 3)])
            ->add('section', EnumType::class, ['class' => Section::class, 'placeholder' => 'form.anywhere'])
            ->add('tags', EntityType::class, ['class' => Tag::class, 'multiple' => true, 'expanded' => true]);
    }

    public function configureOptions(OptionsResolver $resolver): void
    {
        $resolver->setDefaults(['method' => 'GET', 'csrf_protection' => false, 'required' => false]);
    }

    public function getBlockPrefix(): string
    {
        return 'find';
    }
}
