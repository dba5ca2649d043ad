<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>local</groupId>
  <artifactId>drains</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <dependencies>
    <!--
      To upgrade, read graceful-drain's CHANGELOG.md and change this version. To get a version, run
      `mvn install -DskipTests` in a clone of it, or have your own Maven repository serve it.
    -->
    <dependency>
      <groupId>dev.gracefuldrain</groupId>
      <artifactId>graceful-drain</artifactId>
      <version>@version@</version>
    </dependency>
  </dependencies>

  <properties>
    <!-- Pulumi overrides these two to ask which plugins the program needs. -->
    <mainClass>dev.gracefuldrain.program.Main</mainClass>
    <mainArgs/>
  </properties>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.5.1</version>
        <configuration>
          <mainClass>${mainClass}</mainClass>
          <commandlineArgs>${mainArgs}</commandlineArgs>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
