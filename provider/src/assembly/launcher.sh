#!/bin/sh
# Pulumi starts this as a plugin. It runs the jar that is beside it.
java=${JAVA_HOME:+$JAVA_HOME/bin/}java
if ! command -v "$java" >/dev/null; then
  echo "error: the graceful-drain plugin cannot find $java: install Java 17 or later, or correct JAVA_HOME" >&2
  exit 2
fi
exec "$java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -jar "$(dirname "$0")/pulumi-resource-graceful-drain.jar" "$@"
