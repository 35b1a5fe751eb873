<?php

declare(strict_types=1);

namespace Journal\Entity;

use DateTimeImmutable;
use Doctrine\Common\Collections\ArrayCollection;
use Doctrine\Common\Collections\Collection;
use Doctrine\Common\Collections\Criteria;
use Doctrine\ORM\Mapping as ORM;
use Journal\Validator\Polite;
use Symfony\Bridge\Doctrine\Validator\Constraints\UniqueEntity;
use Symfony\Component\Serializer\Annotation\Groups;
use Symfony\Component\String\Slugger\AsciiSlugger;
use Symfony\Component\Validator\Constraints as Assert;

#[ORM\Entity, ORM\HasLifecycleCallbacks, UniqueEntity('title')]
#[Assert\Expression('this.title != this.summary', message: 'The summary repeats the title.')]
class Article
{
    use Identified;

    private static AsciiSlugger $slugger;

    #[ORM\Column(length: 80), Assert\NotBlank, Assert\Length(min: 5, max: 80), Groups(['list', 'write'])]
    public ?string $title = null;

    #[ORM\Column(unique: true)]
    public string $slug;

    #[ORM\Column(nullable: true), Assert\Length(max: 200), Groups(['list', 'write'])]
    public ?string $summary = null;

    #[ORM\Column(type: 'text'), Assert\NotBlank, Polite, Groups(['full', 'write'])]
    public ?string $body = null;

    #[ORM\Column, Groups(['list', 'write'])]
    public Section $section = Section::Letters;

    #[ORM\Column(type: 'date_immutable'), Assert\GreaterThan('2000-01-01'), Groups(['list', 'write'])]
    public DateTimeImmutable $date;

    #[ORM\Column]
    public string $state = 'draft';

    #[ORM\Column, Groups(['full'])]
    public float $rating = 0.0;

    /** @var Collection<int, Tag> */
    #[ORM\ManyToMany(targetEntity: Tag::class, cascade: ['persist']), ORM\OrderBy(['name' => 'ASC'])]
    #[Assert\Count(max: 4)]
    private Collection $tags;

    /** @var Collection<int, Comment> */
    #[ORM\OneToMany(mappedBy: 'article', targetEntity: Comment::class, cascade: ['remove'], fetch: 'EXTRA_LAZY')]
    #[ORM\OrderBy(['id' => 'ASC']), Groups(['full'])]
    public Collection $comments;

    public function __construct(#[ORM\ManyToOne, Groups(['list'])] public Author $author)
    {
        $this->date = new DateTimeImmutable('2023-05-01');
        $this->tags = new ArrayCollection();
        $this->comments = new ArrayCollection();
    }

    public function getState(): string
    {
        return $this->state;
    }

    public function setState(string $state): void
    {
        $this->state = $state;
    }

    /** @return Collection<int, Tag> */
    public function getTags(): Collection
    {
        return $this->tags;
    }

    /** @param iterable<Tag> $tags */
    public function setTags(iterable $tags): void
    {
        $this->tags = new ArrayCollection([...$tags]);
    }

    /** @return Collection<int, Comment> */
    public function getPraise(): Collection
    {
        return $this->comments->matching(Criteria::create()->where(Criteria::expr()->gte('stars', 4))->setMaxResults(2));
    }

    #[ORM\PrePersist]
    public function makeSlug(): void
    {
        $this->slug = (self::$slugger ??= new AsciiSlugger('en'))->slug($this->title)->lower()->toString();
    }
}
