<?php

// phpseclib's pure-PHP engines: big-integer arithmetic, AES and ChaCha20.
// The library builds its modular reduction with eval(), so some hot code has no file.
namespace Workload\Phpseclib;

use phpseclib3\Crypt\AES;
use phpseclib3\Crypt\ChaCha20;
use phpseclib3\Math\BigInteger;

require_once 'phpseclib3/autoload.php';
require_once __DIR__ . '/../support/Text.php';

BigInteger::setEngine('PHP64', ['DefaultEngine']);

$text = new \Workload\Text(606);
$bytes = fn(int $count) => implode($text->many($count, fn() => chr($text->int(0, 255))));
$base = new BigInteger($bytes(120), 256);
$exponent = new BigInteger($bytes(20), 256);
$modulus = new BigInteger("\xc1" . $bytes(126) . "\x35", 256);
$key = $bytes(32);
$message = $bytes(48 * 1024);

return function () use ($base, $exponent, $modulus, $key, $message): string {
    $power = $base->modPow($exponent, $modulus);
    $numbers = $power->toString() . $power->multiply($base)->divide($exponent)[1]->toHex() . $exponent->gcd($power)->toHex();

    $aes = new AES('cbc');
    $aes->setPreferredEngine('PHP');
    $aes->setKey($key);
    $aes->setIV(substr($key, 8, 16));
    $sealed = $aes->encrypt($message);

    $chacha = new ChaCha20();
    $chacha->setPreferredEngine('PHP');
    $chacha->setKey($key);
    $chacha->setNonce(substr($key, 4, 12));
    $streamed = $chacha->encrypt($aes->decrypt($sealed));

    if ($aes->getEngine() !== 'PHP' || $chacha->getEngine() !== 'PHP') {
        throw new \LogicException('phpseclib chose a native engine');
    }
    return hash('crc32b', $numbers . $sealed . $streamed);
};
