<?php

// Requested from the warm server whose profile the others start from.
Tusk\save_profile(rawurldecode($_SERVER['QUERY_STRING']));
echo 'saved';
