<?php

// php remedy.php PROGRAM before|after   runs a program of remedies/, and prints its result.
// before() has one cost, on the line marked "Finding:", and after() follows the remedy of `tusk explain`.
namespace Workload;

require $argv[1];
echo $argv[2] === 'before' ? before() : after(), "\n";
