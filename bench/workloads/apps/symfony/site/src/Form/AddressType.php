<?php

declare(strict_types=1);

namespace Journal\Form;

use Journal\Entity\Address;
use Symfony\Component\Form\{AbstractType, FormBuilderInterface};
use Symfony\Component\Form\Extension\Core\Type\{CountryType, TextType};
use Symfony\Component\OptionsResolver\OptionsResolver;

final class AddressType extends AbstractType
{
    public function buildForm(FormBuilderInterface $builder, array $options): void
    {
        $builder
            ->add('town', TextType::class)
            ->add('postcode', TextType::class, ['required' => false])
            ->add('country', CountryType::class, ['preferred_choices' => ['GB', 'DE', 'FR']]);
    }

    public function configureOptions(OptionsResolver $resolver): void
    {
        $resolver->setDefault('data_class', Address::class);
    }
}
