<?php
$stem = __DIR__ . $_SERVER['REQUEST_URI'];
touch("$stem.started");
while (!file_exists("$stem.finish")) {
    usleep(50000);
}
touch("$stem.finished");
echo 'done';
