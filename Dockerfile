# The command line, with the programs that `rehearse` starts. docs/getting-started.md says how to run it.
FROM debian:12-slim AS build
RUN apt-get update \
 && apt-get install --yes --no-install-recommends maven openjdk-17-jdk-headless
COPY . /src
WORKDIR /src
RUN mvn --batch-mode --no-transfer-progress package -DskipTests

FROM debian:12-slim
RUN apt-get update \
 && apt-get install --yes --no-install-recommends \
      ca-certificates curl docker.io iproute2 nginx openjdk-17-jre-headless procps python3 redis-server ruby-sidekiq systemd util-linux \
 && rm -rf /var/lib/apt/lists/*
COPY --from=build /src/target/graceful-drain-cli.jar /opt/graceful-drain-cli.jar
ENV LANG=C.UTF-8
WORKDIR /stack
ENTRYPOINT ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar", "/opt/graceful-drain-cli.jar"]
CMD ["rehearse"]
