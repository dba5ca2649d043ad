<?php
// One job. Usage: task.php JOB
$stem = __DIR__ . "/records/" . $argv[1];
file_put_contents("$stem.started", getmypid() . "\n");
while (!file_exists("$stem.finish")) usleep(100000);
touch("$stem.finished");
