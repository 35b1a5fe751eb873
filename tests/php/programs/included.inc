<?php
// Included by eval_include.php, into scopes that differ.
for ($index = 0; $index < 3; $index++) { $total += $step; }
return isset($this) ? self::class : $total;
