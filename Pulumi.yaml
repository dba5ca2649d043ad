name: graceful-drain
description: Lets EC2 Auto Scaling and Elastic Beanstalk instances finish their work before they go
runtime: java
