<?php

// Nothing but the start and the end of PHP.
echo "Hello\n";
