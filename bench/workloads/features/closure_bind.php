<?php

// Closure::bind() and call(), as hydrators use them to reach private properties.
namespace Workload\ClosureBind;

final class Account
{
    private int $balance = 0;
    private string $owner = '';
}

return function (): string {
    $fill = function (int $balance, string $owner): void {
        $this->balance = $balance;
        $this->owner = $owner;
    };
    $read = static fn(Account $account): int => $account->balance + strlen($account->owner);
    $peek = function (): int {
        return $this->balance;
    };
    $sum = 0;
    for ($i = 0; $i < 200000; $i++) {
        $account = new Account();
        \Closure::bind($fill, $account, Account::class)($i % 1000, 'owner');
        $sum += \Closure::bind($read, null, Account::class)($account) + $peek->call($account);
    }
    return (string) $sum;
};
