name: shop
description: Drains a group that the same TypeScript program creates
runtime: nodejs
options:
  # Beanstalk and people delete groups behind Pulumi's back, and a hook cannot be deleted once its group is gone.
  refresh: always
