<?php

// Twig renders a catalogue: inheritance, includes, macros, filters, getters, auto-escaping.
// Templates are compiled to files once, as in production.
namespace Workload\Twig;

require_once 'Twig/autoload.php';
require_once __DIR__ . '/../support/Text.php';

class Product
{
    public function __construct(
        public int $id,
        private string $name,
        private int $cents,
        private int $stock,
        private string $summary,
        public array $tags,
        public array $reviews,
    ) {
    }

    public function getName(): string
    {
        return $this->name;
    }
    public function getPrice(): float
    {
        return $this->cents / 100;
    }
    public function getSummary(): string
    {
        return $this->summary;
    }
    public function isAvailable(): bool
    {
        return $this->stock > 0;
    }
}

$templates = [
    'layout.html' => <<<'TWIG'
        <!doctype html>
        <title>{% block title %}Shop{% endblock %}</title>
        <nav>{% for item in menu %}<a href="/{{ item.slug|url_encode }}"{{ item.slug == section ? ' class="here"' }}>{{ item.label|title }}</a>{% endfor %}</nav>
        <main>{% block content %}{% endblock %}</main>
        <footer>{% block footer %}Signed in as {{ user.name|default('a guest') }}{% endblock %}</footer>
        TWIG,
    'macros.html' => <<<'TWIG'
        {% macro price(amount, currency = 'EUR') %}<b>{{ amount|number_format(2) }} {{ currency }}</b>{% endmacro %}
        {% macro stars(count) %}{% for i in 1..5 %}{{ i <= count ? '*' : '-' }}{% endfor %}{% endmacro %}
        TWIG,
    'card.html' => <<<'TWIG'
        {% import 'macros.html' as ui %}
        <article id="p{{ product.id }}" class="{{ cycle(['odd', 'even'], position) }}">
          <h2>{{ product.name }}</h2>
          {% if product.available %}{{ ui.price(product.price) }}{% else %}<i>Sold out</i>{% endif %}
          <p>{{ product.summary|length > 70 ? product.summary|slice(0, 70) ~ '...' : product.summary }}</p>
          <p>{{ product.tags|map(tag => '#' ~ tag)|join(', ') }}{% if 'copper' in product.tags %} (offer){% endif %}</p>
          {% for review in product.reviews|filter(r => r.stars > 1) %}
            <q{% if loop.last %} class="last"{% endif %}>{{ ui.stars(review.stars) }} {{ review.author|capitalize }}: {{ review.text }}</q>
          {% else %}No reviews.{% endfor %}
        </article>
        TWIG,
    'list.html' => <<<'TWIG'
        {% extends 'layout.html' %}
        {% block title %}{{ section|upper }} - {{ parent() }}{% endblock %}
        {% block content %}
          {% set total = 0 %}
          {% for row in products|batch(4) %}<section>
            {% for product in row %}
              {% include 'card.html' with {product: product, position: loop.index0} only %}
              {% set total = total + product.price %}
            {% endfor %}
          </section>{% endfor %}
          <p>{{ products|length }} products, {{ (total / products|length)|number_format(1) }} on average</p>
        {% endblock %}
        TWIG,
];

$text = new \Workload\Text(101);
$menu = $text->many(8, fn() => ['slug' => $text->word(), 'label' => $text->words(2)]);
$pages = $text->many(60, fn($page) => [
    'menu' => $menu,
    'section' => $text->pick($menu)['slug'],
    'user' => $page % 3 ? ['name' => $text->title()] : [],
    'products' => $text->many(36, fn($id) => new Product(
        $page * 100 + $id,
        $text->title() . $text->pick(['', '', ' & more', ' <XL>']),
        $text->int(99, 250000),
        $text->int(0, 6),
        $text->sentence(),
        explode(' ', $text->words($text->int(1, 4))),
        $text->many($text->int(1, 4), fn() => ['stars' => $text->int(1, 5), 'author' => $text->word(), 'text' => $text->sentence()]),
    )),
]);

$twig = new \Twig\Environment(new \Twig\Loader\ArrayLoader($templates), [
    'cache' => (getenv('WORKLOAD_SCRATCH') ?: sys_get_temp_dir()) . '/twig-cache',
]);

return function () use ($twig, $pages): string {
    $hash = hash_init('crc32b');
    foreach ($pages as $page) {
        hash_update($hash, $twig->render('list.html', $page));
    }
    return hash_final($hash);
};
