package dev.gracefuldrain.catalog;

import static dev.gracefuldrain.catalog.KnownProgram.named;
import static dev.gracefuldrain.catalog.Role.HELPER;
import static dev.gracefuldrain.catalog.Trait.ENDS_BY_ITSELF;
import static dev.gracefuldrain.catalog.Trait.STARTS_NOTHING;

import java.util.List;

/** The programs that work depends on, or leaves behind, and that never finish by themselves. */
final class Helpers {
    static final List<KnownProgram> ALL = List.of(
            named("store", HELPER, "redis-server valkey-server memcached beanstalkd nats-server etcd")
                    .with(STARTS_NOTHING),
            named(
                    "database",
                    HELPER,
                    "postgres postmaster pgbouncer mysqld mariadbd proxysql mongod mongos pgpool pgcat odyssey maxscale mysqlrouter cloud-sql-proxy cloud_sql_proxy nutcracker stunnel"),
            KnownProgram.of("mount", HELPER, "s mount-s goofys efs-proxy", "^[^ ]*(s3fs|mount-s3|goofys|efs-proxy)"),
            KnownProgram.of("rabbitmq", HELPER, "beam", "-s rabbit "),
            KnownProgram.of(
                    "java-service", HELPER, "java", "org\\.(elasticsearch|opensearch|logstash)\\.| kafka\\.Kafka "),
            named(
                    "log-shipper",
                    HELPER,
                    "fluent-bit td-agent-bit filebeat vector promtail alloy rsyslogd syslog-ng remote_syslog"),
            named(
                    "agent",
                    HELPER,
                    "amazon-ssm-agent amazon-cloudwatch-agent start-amazon-cloudwatch-agent aws-otel-collector xray otelcol otelcol-contrib newrelic-infra newrelic-daemon telegraf collectd node_exporter nginx-prometheus-exporter envoy splunkd falcond falcon-sensor falcon-sensor-bpf zabbix_agent zabbix_agentd tailscaled dnsmasq unbound named coredns squid tinyproxy"),
            // Their other commands end by themselves. What runs under Vault's agent is the application.
            KnownProgram.of("hashicorp", HELPER, "consul vault", "^[^ ]+ (agent|server|proxy|connect|watch|monitor)")
                    .with(STARTS_NOTHING),
            KnownProgram.of("datadog", HELPER, "agent trace-agent process-agent", "datadog|^agent run"),
            KnownProgram.of(
                    "scripted-agent",
                    HELPER,
                    "ruby python",
                    "/(fluentd|td-agent|cfn-hup|codedeploy-agent|awslogsd?|memmon|httpok|(crash|fatal)mail(batch)?)( |$)"),
            // Beanstalk's health agent is a puma, but not the application's.
            KnownProgram.of("healthd", HELPER, "puma", "\\[healthd]"),
            // A signal to any of these drops the requests that Passenger's core has open.
            KnownProgram.of(
                    "passenger-helper",
                    HELPER,
                    "Passenger PassengerAgent ruby",
                    "^Passenger watchdog|/PassengerAgent temp|/passenger start|/prespawn "),
            KnownProgram.of(
                            "log-reader",
                            HELPER,
                            "tail logger journalctl free redis-cli",
                            "^[^ ]*logger|free.* -s|-cli.* monitor| -(-follow|[^ -]*[fF])")
                    .with(STARTS_NOTHING),
            named("log-rotator", HELPER, "svlogd multilog rotatelogs cronolog"),
            named("browser", HELPER, "chrome chromium chromedriver chrome_crashpad_handler geckodriver")
                    .with(ENDS_BY_ITSELF),
            named("key-agent", HELPER, "ssh-agent gpg-agent"),
            KnownProgram.of("endless-sleep", HELPER, "sleep", " inf").with(STARTS_NOTHING));

    private Helpers() {}
}
