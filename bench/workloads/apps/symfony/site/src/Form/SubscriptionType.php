<?php

declare(strict_types=1);

namespace Journal\Form;

use Symfony\Component\Form\{AbstractType, FormBuilderInterface};
use Symfony\Component\Form\Extension\Core\Type;
use Symfony\Component\Validator\Constraints as Assert;

final class SubscriptionType extends AbstractType
{
    public function buildForm(FormBuilderInterface $builder, array $options): void
    {
        $builder
            ->add('email', Type\RepeatedType::class, [
                'type' => Type\EmailType::class,
                'constraints' => [new Assert\NotBlank(), new Assert\Email()],
            ])
            ->add('address', AddressType::class, ['constraints' => new Assert\Valid()])
            ->add('iban', Type\TextType::class, ['constraints' => new Assert\Iban()])
            ->add('price', Type\MoneyType::class, ['divisor' => 100, 'constraints' => new Assert\Range(min: 300, max: 9000)])
            ->add('discount', Type\PercentType::class, ['constraints' => new Assert\LessThanOrEqual(0.5)])
            ->add('start', Type\DateTimeType::class, ['years' => [2024, 2025], 'minutes' => [0, 30]])
            ->add('gifts', Type\CollectionType::class, [
                'entry_type' => Type\EmailType::class,
                'allow_add' => true,
                'allow_delete' => true,
                'delete_empty' => true,
                'constraints' => [new Assert\All([new Assert\Email()]), new Assert\Unique()],
            ])
            ->add('terms', Type\CheckboxType::class, ['mapped' => false, 'constraints' => new Assert\IsTrue()]);
    }
}
