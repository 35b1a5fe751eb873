<?php
namespace App;

for ($turn = 0; $turn < 200; $turn++) { $text = ucfirst("a$turn") . LIMIT; }
echo "$text\n";
