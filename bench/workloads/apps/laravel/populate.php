<?php

// usage: php populate.php INSTANCE
// Writes the class map and the configuration cache, as a deployment would, and fills the database.
use Illuminate\Database\Schema\Blueprint;
use Illuminate\Support\Facades\DB;
use Illuminate\Support\Facades\Schema;

$instance = $argv[1];
$export = fn(string $name, array $value) => file_put_contents("$instance/bootstrap/cache/$name.php", '<?php return ' . var_export($value, true) . ';');

// Debian chains some seventy autoloaders. One class map is closer to Composer's optimized loader.
require 'Illuminate/autoload.php';
$classes = $helpers = [];
foreach (array_slice(get_included_files(), 1) as $file) {
    $source = file_get_contents($file);
    if (basename($file) === 'autoload.php') {
        preg_match_all("~'([\\w\\\\]+)' => '(/[^']+)'~", $source, $entries, PREG_SET_ORDER);
        foreach ($entries as [, $class, $path]) {
            $classes[stripslashes($class)] = realpath(dirname($file) . $path);
        }
    } elseif (preg_match('~/(Illuminate|Deprecation|Translation)/~', $file) && !preg_match('/^(class|interface|trait) /m', $source)) {
        $helpers[] = $file;
    }
}
foreach (glob("$instance/app/*.php") as $file) {
    $classes['shop\\' . strtolower(basename($file, '.php'))] = $file;
}
$export('autoload', ['classes' => $classes, 'helpers' => $helpers]);
$export('config', require "$instance/config.php");

$app = require "$instance/bootstrap/app.php";
$app->instance('request', Illuminate\Http\Request::create('/'));
$app->make(Illuminate\Contracts\Http\Kernel::class)->bootstrap();
set_exception_handler(null);

Schema::create('categories', function (Blueprint $table) {
    $table->id();
    $table->string('name');
    $table->string('slug')->unique();
});
Schema::create('products', function (Blueprint $table) {
    $table->id();
    $table->foreignId('category_id')->index();
    $table->string('name');
    $table->text('description');
    $table->integer('cents');
    $table->integer('stock');
    $table->json('options');
    $table->timestamps();
});
Schema::create('reviews', function (Blueprint $table) {
    $table->id();
    $table->foreignId('product_id')->index();
    $table->string('author');
    $table->integer('stars');
    $table->text('body');
    $table->timestamps();
});
Schema::create('customers', function (Blueprint $table) {
    $table->id();
    $table->string('name');
    $table->string('email')->unique();
    $table->string('password');
    $table->boolean('is_staff');
    $table->rememberToken();
});
Schema::create('orders', function (Blueprint $table) {
    $table->id();
    $table->foreignId('customer_id')->index();
    $table->json('address');
    $table->date('delivery');
});
Schema::create('order_product', function (Blueprint $table) {
    $table->foreignId('order_id')->index();
    $table->foreignId('product_id');
    $table->integer('quantity');
});

require __DIR__ . '/../../support/Text.php';
DB::transaction(function () {
    $text = new Workload\Text(808);
    $stamps = fn() => array_fill_keys(['created_at', 'updated_at'], gmdate('Y-m-d H:i:s', 1600000000 + $text->int(0, 40000000)));
    foreach (['Tools', 'Garden', 'Kitchen', 'Paper', 'Lamps', 'Clocks'] as $name) {
        DB::table('categories')->insert(['name' => $name, 'slug' => strtolower($name)]);
    }
    for ($id = 1; $id <= 180; $id++) {
        DB::table('products')->insert($stamps() + [
            'category_id' => $id % 6 + 1, 'name' => "{$text->title()} no. $id", 'description' => $text->paragraph(),
            'cents' => $text->int(99, 40000), 'stock' => $text->int(0, 9),
            'options' => json_encode(['finish' => $text->word(), 'size' => $text->int(1, 60)]),
        ]);
        DB::table('reviews')->insert($text->many($id % 8 + 1, fn() => $stamps() + [
            'product_id' => $id, 'author' => $text->title(), 'stars' => $text->int(1, 5), 'body' => $text->paragraph(),
        ]));
    }
    foreach (['ada' => true, 'ben' => false] as $name => $isStaff) {
        $customer = DB::table('customers')->insertGetId([
            'name' => $name, 'email' => "$name@bench.invalid", 'is_staff' => $isStaff,
            'password' => password_hash("$name-password", PASSWORD_BCRYPT, ['cost' => 4]),
        ]);
        $order = DB::table('orders')->insertGetId(['customer_id' => $customer, 'address' => '["Quay 1"]', 'delivery' => '2023-02-01']);
        DB::table('order_product')->insert(['order_id' => $order, 'product_id' => 47, 'quantity' => 2]);
    }
});
