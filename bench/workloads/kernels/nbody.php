<?php

// Float arithmetic on object properties: a softened gravitational simulation.
namespace Workload\NBody;

class Body
{
    public float $vx = 0.0;
    public float $vy = 0.0;
    public float $vz = 0.0;

    public function __construct(public float $x, public float $y, public float $z, public float $mass)
    {
    }

    public function drift(float $dt): void
    {
        $this->x += $this->vx * $dt;
        $this->y += $this->vy * $dt;
        $this->z += $this->vz * $dt;
    }
}

class Cluster
{
    /** @var Body[] */
    private array $bodies = [];

    public function add(Body $body): void
    {
        $this->bodies[] = $body;
    }

    public function step(float $dt): void
    {
        $count = count($this->bodies);
        for ($i = 0; $i < $count; $i++) {
            $a = $this->bodies[$i];
            for ($j = $i + 1; $j < $count; $j++) {
                $b = $this->bodies[$j];
                $dx = $b->x - $a->x;
                $dy = $b->y - $a->y;
                $dz = $b->z - $a->z;
                $square = $dx * $dx + $dy * $dy + $dz * $dz + 0.05;
                $pull = $dt / ($square * sqrt($square));
                $a->vx += $dx * $b->mass * $pull;
                $a->vy += $dy * $b->mass * $pull;
                $a->vz += $dz * $b->mass * $pull;
                $b->vx -= $dx * $a->mass * $pull;
                $b->vy -= $dy * $a->mass * $pull;
                $b->vz -= $dz * $a->mass * $pull;
            }
        }
        foreach ($this->bodies as $body) {
            $body->drift($dt);
        }
    }

    public function kineticEnergy(): float
    {
        $energy = 0.0;
        foreach ($this->bodies as $b) {
            $energy += 0.5 * $b->mass * ($b->vx * $b->vx + $b->vy * $b->vy + $b->vz * $b->vz);
        }
        return $energy;
    }
}

return function (): string {
    $cluster = new Cluster();
    for ($i = 0; $i < 16; $i++) {
        $body = new Body($i * 7 % 11 - 5.0, $i * 5 % 13 - 6.0, $i * 3 % 7 - 3.0, 1.0 + $i % 4 * 0.25);
        $body->vx = -0.1 * $body->y;
        $body->vy = 0.1 * $body->x;
        $cluster->add($body);
    }
    for ($step = 0; $step < 3000; $step++) {
        $cluster->step(0.002);
    }
    return sprintf('%.12e', $cluster->kineticEnergy());
};
