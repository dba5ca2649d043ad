<?php
require __DIR__ . '/jobs.php';

(new Job($_SERVER['REQUEST_URI']))->handle();
echo 'done';
