<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.gracefuldrain</groupId>
  <artifactId>graceful-drain-plugin</artifactId>
  <version>${revision}</version>
  <packaging>pom</packaging>
  <description>What Pulumi starts when it takes the package from git. It runs `compile exec:java` on one pom, which cannot reach the provider's sibling modules.</description>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <mainClass>dev.gracefuldrain.provider.Main</mainClass>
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
          <cleanupDaemonThreads>false</cleanupDaemonThreads>
          <additionalClasspathElements>
            <element>${project.basedir}/../provider/target/pulumi-resource-graceful-drain.jar</element>
          </additionalClasspathElements>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Pulumi keeps a clone for each version and starts it several times in an update, so it is built only once. -->
    <profile>
      <id>first-start</id>
      <activation>
        <file><missing>${basedir}/target/built</missing></file>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-invoker-plugin</artifactId>
            <version>3.9.1</version>
            <executions>
              <execution>
                <phase>compile</phase>
                <goals><goal>run</goal></goals>
                <configuration>
                  <pom>${project.basedir}/../pom-all.xml</pom>
                  <goals><goal>--projects provider --also-make package</goal></goals>
                  <properties>
                    <maven.test.skip>true</maven.test.skip>
                    <maven.javadoc.skip>true</maven.javadoc.skip>
                    <maven.source.skip>true</maven.source.skip>
                    <assembly.skipAssembly>true</assembly.skipAssembly>
                  </properties>
                  <!-- The engine reads the plugin's port from stdout. -->
                  <streamLogsOnFailures>true</streamLogsOnFailures>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-resources-plugin</artifactId>
            <version>3.3.1</version>
            <executions>
              <!-- This mark comes after the build, so that an interrupted build is done again. -->
              <execution>
                <phase>compile</phase>
                <goals><goal>copy-resources</goal></goals>
                <configuration>
                  <outputDirectory>${project.build.directory}/built</outputDirectory>
                  <resources>
                    <resource>
                      <directory>${project.basedir}</directory>
                      <includes><include>PulumiPlugin.yaml</include></includes>
                    </resource>
                  </resources>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
