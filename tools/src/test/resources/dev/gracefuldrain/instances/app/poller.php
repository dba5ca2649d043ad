<?php
// A poller that finishes its job on TERM.
$stopping = false;
pcntl_async_signals(true);
pcntl_signal(SIGTERM, function () use (&$stopping) { $stopping = true; });
while (!$stopping) {
    $file = glob(__DIR__ . "/queue/*")[0] ?? null;
    if (!$file || !@unlink($file)) {
        usleep(100000);
        continue;
    }
    $stem = __DIR__ . "/records/" . basename($file);
    file_put_contents("$stem.started", getmypid() . "\n");
    do usleep(100000); while (!str_starts_with(basename($file), "short") && !file_exists("$stem.finish"));
    touch("$stem.finished");
}
