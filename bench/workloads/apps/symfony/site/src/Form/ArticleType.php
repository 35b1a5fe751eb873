<?php

declare(strict_types=1);

namespace Journal\Form;

use Journal\Entity\{Article, Section};
use Symfony\Component\Form\{AbstractType, FormBuilderInterface, FormEvent, FormEvents};
use Symfony\Component\Form\Extension\Core\Type\{DateType, EnumType};
use Symfony\Component\OptionsResolver\OptionsResolver;

use function Symfony\Component\String\u;

final class ArticleType extends AbstractType
{
    public function buildForm(FormBuilderInterface $builder, array $options): void
    {
        $builder
            ->add('title')
            ->add('summary', options: ['help' => 'form.summary_help'])
            ->add('body', options: ['attr' => ['rows' => 12]])
            ->add('section', EnumType::class, [
                'class' => Section::class,
                'expanded' => true,
                'choice_label' => static fn(Section $section): string => $section->label(),
            ])
            ->add('date', DateType::class, ['input' => 'datetime_immutable', 'years' => range(2020, 2024)])
            ->add('tags', TagListType::class, ['required' => false])
            ->addEventListener(FormEvents::SUBMIT, static function (FormEvent $event): void {
                $article = $event->getData();
                $article->summary ??= u($article->body)->truncate(40, '…', false)->toString();
            });
    }

    public function configureOptions(OptionsResolver $resolver): void
    {
        $resolver->setDefault('data_class', Article::class);
    }
}
