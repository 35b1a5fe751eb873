<?php

return [
    'unknown' => 'We know nobody with that password.',
    'farewell' => 'Come again.',
    'thanks' => 'Thank you, :Name.',
    'cancelled' => 'The order is cancelled.',
    'changed' => '{0} Saved as it was.|{1} Saved a new :names.|[2,*] Saved :count changes: :names.',
];
