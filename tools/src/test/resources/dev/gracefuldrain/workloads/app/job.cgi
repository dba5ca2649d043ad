#!/bin/bash
stem=${0%/*}$PATH_INFO
touch "$stem.started"
until [[ -e $stem.finish ]]; do sleep 0.1; done
touch "$stem.finished"
printf 'Content-Type: text/plain\n\ndone'
