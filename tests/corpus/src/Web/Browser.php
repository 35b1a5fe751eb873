<?php

declare(strict_types=1);

namespace Tusk\Tests\Corpus\Web;

use Closure;
use Symfony\Component\DomCrawler\Crawler;
use Symfony\Component\DomCrawler\Form;
use Symfony\Component\DomCrawler\UriResolver;
use Tusk\FastCgi\Client;
use Tusk\FastCgi\Request;
use Tusk\FastCgi\Response;
use Workload\Step;

/** Takes one visitor's steps: it fills in forms, follows links and redirections, and keeps cookies. */
final class Browser
{
    public const PACKAGES = ['php-symfony-dom-crawler', 'php-symfony-css-selector'];
    private const ORIGIN = 'http://' . Application::HOST;
    private const MOST_REDIRECTIONS = 5;
    private const SECONDS_A_REQUEST = 120;

    private readonly Client $client;
    private string $url = self::ORIGIN . '/';
    private Response $page;

    /** @param Closure(Request, Response): void $observer sees every page */
    public function __construct(private readonly Instance $instance, string $socket, private readonly Closure $observer)
    {
        require_once 'Symfony/Component/CssSelector/autoload.php';
        require_once 'Symfony/Component/DomCrawler/autoload.php';
        $this->client = new Client($socket, self::SECONDS_A_REQUEST, ['Host' => Application::HOST]);
    }

    /** @throws Derailed */
    public function take(Step $step): void
    {
        match ($step->action) {
            Step::OPEN => $this->load($step->method, $step->target, $step->headers, $step->body),
            Step::FOLLOW => $this->load('GET', $this->find($step->target)->link()->getUri(), ['Referer' => $this->url]),
            Step::SUBMIT => $this->submit($this->find($step->target)->form(), $step->fields),
        };
        for ($hops = 0; $hops < self::MOST_REDIRECTIONS && intdiv($this->page->status(), 100) === 3; $hops++) {
            if (($location = $this->page->header('Location')) !== null) {
                $this->load('GET', $location);
            }
        }

        if ($this->page->status() !== $step->status) {
            throw new Derailed("$this->url has status {$this->page->status()}, not $step->status");
        }
        if (!str_contains($this->page->body, $step->text)) {
            throw new Derailed("$this->url lacks '$step->text'");
        }
    }

    private function find(string $selector): Crawler
    {
        $page = new Crawler(uri: $this->url);
        $page->addHtmlContent($this->page->body);
        $found = $page->filter($selector);
        return $found->count() > 0 ? $found : throw new Derailed("$this->url has no $selector");
    }

    /** @param array<string, string|list<string>|bool> $fields */
    private function submit(Form $form, array $fields): void
    {
        try {
            $form->setValues($fields);
        } catch (\InvalidArgumentException $problem) {
            throw new Derailed("$this->url: {$problem->getMessage()}");
        }
        $headers = ['Referer' => $this->url];
        if ($form->getMethod() === 'GET') {
            $this->load('GET', $form->getUri(), $headers);
        } else {
            $headers['Content-Type'] = 'application/x-www-form-urlencoded';
            $this->load($form->getMethod(), $form->getUri(), $headers, http_build_query($form->getPhpValues()));
        }
    }

    /** @param array<string, string> $headers */
    private function load(string $method, string $address, array $headers = [], string $body = ''): void
    {
        $this->url = strtok(UriResolver::resolve($address, $this->url), '#');
        if (!str_starts_with($this->url, self::ORIGIN . '/') && $this->url !== self::ORIGIN) {
            throw new Derailed("$this->url is on another site");
        }
        $uri = substr($this->url, strlen(self::ORIGIN)) ?: '/';
        $root = $this->instance->documentRoot();
        $script = $this->instance->scriptFor(strtok($uri, '?'));
        $variables = ['DOCUMENT_ROOT' => $root, 'SCRIPT_NAME' => $script];
        $request = new Request($root . $script, $uri, $method, $headers, $body, $variables);

        $this->page = $this->client->send($request);
        if (!$this->page->complete) {
            throw new Derailed("$method $this->url got no answer");
        }
        ($this->observer)($request, $this->page);
    }
}
