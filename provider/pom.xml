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
  <artifactId>graceful-drain-provider</artifactId>
  <description>The Pulumi package: the library as a component provider, with its schema and its TypeScript SDK.</description>

  <properties>
    <!-- That of Pulumi's SDK, which brings these only at run time. -->
    <grpc.version>1.57.2</grpc.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.gracefuldrain</groupId>
      <artifactId>graceful-drain</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.grpc</groupId>
      <artifactId>grpc-netty-shaded</artifactId>
      <version>${grpc.version}</version>
    </dependency>
    <dependency>
      <groupId>io.grpc</groupId>
      <artifactId>grpc-stub</artifactId>
      <version>${grpc.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals><goal>shade</goal></goals>
            <configuration>
              <outputFile>${project.build.directory}/pulumi-resource-graceful-drain.jar</outputFile>
              <transformers combine.children="append">
                <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                  <mainClass>dev.gracefuldrain.provider.Main</mainClass>
                  <manifestEntries><Multi-Release>true</Multi-Release></manifestEntries>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <version>3.7.1</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals><goal>single</goal></goals>
            <configuration>
              <descriptors><descriptor>src/assembly/plugin.xml</descriptor></descriptors>
              <outputDirectory>${project.basedir}/../target</outputDirectory>
              <finalName>pulumi-resource-graceful-drain-v${project.version}</finalName>
              <appendAssemblyId>false</appendAssemblyId>
              <attach>false</attach>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
