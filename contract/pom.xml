<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.gracefuldrain</groupId>
    <artifactId>graceful-drain-all</artifactId>
    <version>${revision}</version>
    <relativePath>../pom-all.xml</relativePath>
  </parent>
  <artifactId>graceful-drain-contract</artifactId>
  <description>
    What the script, the dispatcher and the tools agree on. The library and the dispatcher compile these sources into
    their own jars, so nothing has to be installed first. This build shows that they need only the JDK.
  </description>
</project>
