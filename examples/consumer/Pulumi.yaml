name: shop
description: A Pulumi program of your own, with graceful-drain as a library
runtime: java
options:
  # Beanstalk deletes groups behind Pulumi's back, and the provider fails to delete a hook whose group is gone.
  refresh: always
