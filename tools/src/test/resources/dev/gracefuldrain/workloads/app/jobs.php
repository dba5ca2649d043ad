<?php
// A job notes that it started, runs until it is told to finish, and notes that it finished.
class Job
{
    public function __construct(public string $name)
    {
    }

    public function handle(): void
    {
        $stem = __DIR__ . "/$this->name";
        touch("$stem.started");
        while (!file_exists("$stem.finish")) {
            usleep(50000);
        }
        touch("$stem.finished");
    }
}
