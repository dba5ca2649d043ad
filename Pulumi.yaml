name: graceful-drain
description: Lets EC2 Auto Scaling and Elastic Beanstalk instances finish their work before they go
runtime: java
options:
  # Beanstalk deletes groups behind Pulumi's back, and the provider fails to delete a hook whose group is gone.
  refresh: always
