# The config's keys and the names in AWS follow from this name, so keep it.
name: graceful-drain
description: Lets our instances finish their work before they go
runtime: java
options:
  # Beanstalk deletes groups behind Pulumi's back, and the provider fails to delete a hook whose group is gone.
  refresh: always
