name: shop
description: A Pulumi program of your own, with graceful-drain as a library
runtime: java
