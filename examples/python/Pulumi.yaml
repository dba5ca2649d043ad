name: websites
description: Drains Beanstalk environments that exist already, from Python
runtime: python
options:
  # Beanstalk deletes groups behind Pulumi's back, and a hook cannot be deleted once its group is gone.
  refresh: always
