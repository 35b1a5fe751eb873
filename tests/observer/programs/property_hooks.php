<?php
// Needs PHP: 8.4
// An observer sees a get hook only where the opline has last met another class.
class Plain { public $count = 1; public function read() { return $this->count; } }
for ($i = $sum = 0; $i < 60; $i++) $sum += (new Plain())->read();
eval('class Hooked extends Plain { public $count = 2 { get => $this->count + 1; } }');
for ($i = 0; $i < 60; $i++) $sum += ($i % 5 < 2 ? new Hooked() : new Plain())->read();
echo "$sum\n";
