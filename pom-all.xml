<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.gracefuldrain</groupId>
  <artifactId>graceful-drain-all</artifactId>
  <version>${revision}</version>
  <packaging>pom</packaging>
  <description>Builds every module at once: mvn -f pom-all.xml. It is the parent of all but the library, which is published alone.</description>

  <modules>
    <module>contract</module>
    <module>lambda-handler</module>
    <module>pom.xml</module>
    <module>provider</module>
    <module>tools</module>
  </modules>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <project.build.outputTimestamp>2026-01-01T00:00:00Z</project.build.outputTimestamp>
    <!-- The library's pom reads this, to leave the other modules to this build. -->
    <allModules>true</allModules>
    <test.jvm>-Djava.util.concurrent.ForkJoinPool.common.parallelism=4 -Dsun.net.httpserver.nodelay=true -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m -XX:+UseSerialGC</test.jvm>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>software.amazon.awssdk</groupId>
        <artifactId>bom</artifactId>
        <version>2.59.7</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.3.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.14.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.5.4</version>
          <configuration>
            <failIfNoSpecifiedTests>false</failIfNoSpecifiedTests>
            <argLine>${test.jvm}</argLine>
            <!-- No test may reach real AWS, whatever the developer's shell holds. -->
            <environmentVariables>
              <AWS_EC2_METADATA_DISABLED>true</AWS_EC2_METADATA_DISABLED>
              <AWS_ENDPOINT_URL>http://127.0.0.1:9</AWS_ENDPOINT_URL>
              <AWS_CONFIG_FILE>/dev/null</AWS_CONFIG_FILE>
              <AWS_SHARED_CREDENTIALS_FILE>/dev/null</AWS_SHARED_CREDENTIALS_FILE>
              <!-- Nor may it see the stack that the developer has selected. -->
              <PULUMI_HOME>${project.build.directory}/pulumi-home</PULUMI_HOME>
            </environmentVariables>
            <excludedEnvironmentVariables>AWS_PROFILE,AWS_ACCESS_KEY_ID,AWS_SECRET_ACCESS_KEY,AWS_SESSION_TOKEN,AWS_DEFAULT_REGION,PULUMI_STACK</excludedEnvironmentVariables>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-shade-plugin</artifactId>
          <version>3.6.1</version>
          <configuration>
            <createDependencyReducedPom>false</createDependencyReducedPom>
            <filters>
              <!-- Of the provider's 200 services, those that the component creates resources in. -->
              <filter>
                <artifact>com.pulumi:aws</artifact>
                <includes>
                  <include>com/pulumi/aws/*.*</include>
                  <include>com/pulumi/aws/autoscaling/**</include>
                  <include>com/pulumi/aws/cloudwatch/**</include>
                  <include>com/pulumi/aws/iam/**</include>
                  <include>com/pulumi/aws/inputs/**</include>
                  <include>com/pulumi/aws/lambda/**</include>
                  <include>com/pulumi/aws/outputs/**</include>
                  <include>com/pulumi/aws/s3/**</include>
                  <include>com/pulumi/aws/sns/**</include>
                  <include>com/pulumi/aws/sqs/**</include>
                  <include>com/pulumi/aws/ssm/**</include>
                </includes>
              </filter>
              <filter>
                <artifact>*:*</artifact>
                <excludes>
                  <exclude>**/module-info.class</exclude>
                  <exclude>**/*.proto</exclude>
                  <exclude>codegen-resources/**</exclude>
                  <exclude>META-INF/MANIFEST.MF</exclude>
                  <exclude>META-INF/maven/**</exclude>
                  <exclude>META-INF/native-image/**</exclude>
                </excludes>
              </filter>
            </filters>
            <transformers>
              <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
              <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                <resource>META-INF/LICENSE</resource>
              </transformer>
              <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                <resource>META-INF/LICENSE.txt</resource>
              </transformer>
              <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                <resource>META-INF/NOTICE</resource>
              </transformer>
              <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                <resource>META-INF/NOTICE.txt</resource>
              </transformer>
            </transformers>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>

  <profiles>
    <!-- Apart from the ordinary build, so that `pulumi up` never waits for a linter. -->
    <profile>
      <id>lint</id>
      <build>
        <directory>${project.basedir}/target/lint</directory>
        <plugins>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <version>3.5.0</version>
            <inherited>false</inherited>
            <configuration>
              <java>
                <includes>
                  <include>src/*/java/**/*.java</include>
                  <include>*/src/*/java/**/*.java</include>
                </includes>
                <palantirJavaFormat><version>2.89.0</version></palantirJavaFormat>
              </java>
            </configuration>
          </plugin>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <fork>true</fork>
              <showWarnings>true</showWarnings>
              <compilerArgs>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.api=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.file=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.main=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.model=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.parser=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.processing=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.tree=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.util=ALL-UNNAMED</arg>
                <arg>-J--add-opens=jdk.compiler/com.sun.tools.javac.code=ALL-UNNAMED</arg>
                <arg>-J--add-opens=jdk.compiler/com.sun.tools.javac.comp=ALL-UNNAMED</arg>
                <arg>-J-XX:TieredStopAtLevel=1</arg>
                <arg>-J-XX:+UseSerialGC</arg>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
                <arg>-Werror</arg>
              </compilerArgs>
              <annotationProcessorPaths>
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>2.42.0</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>0.12.10</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>-Xlint:all</arg>
                    <arg>-Xplugin:ErrorProne -Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=dev.gracefuldrain</arg>
                  </compilerArgs>
                </configuration>
              </execution>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>-Xplugin:ErrorProne -Xep:NullAway:OFF</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
