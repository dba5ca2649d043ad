#!/usr/bin/env bash
# A job that is all shell: it asks again and again whether an export is ready. Usage: export.sh JOB
echo $$ >"records/$1.started"
while true; do
  [[ -e records/$1.finish ]] && break
  sleep 1
done
touch "records/$1.finished"
