package dev.gracefuldrain.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gracefuldrain.rehearsal.aws.wire.Fields;
import dev.gracefuldrain.rehearsal.aws.wire.Service;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.workload.Workloads;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.testing.Instances;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;

/** What {@code doctor --probe} says of the work that runs in each environment. */
@Execution(CONCURRENT)
class InventoryTest {
    private static final String COVERED = "probe work %s: covered by step 1 (auto); pid %d; gets TERM\n";

    @Test
    void theRealScriptsInventoryHasLinesThatCoverTheRestWhenPasted() throws IOException {
        JsonNode sidekiq;
        try (Operated on = nginxAndSidekiq(Operated.NGINX)) {
            assertThat(on.run("doctor", "--probe").exited(1).out())
                    .containsPattern("work +nginx: covered by nginx; gets QUIT")
                    .containsPattern("work +sidekiq: uncovered")
                    .contains("add to its steps:  - sidekiq");
            sidekiq = on.run("doctor", "--probe", "--json")
                    .json()
                    .at("/environments/0/work")
                    .valueStream()
                    .filter(work -> work.path("coveredBy").isNull())
                    .findFirst()
                    .orElseThrow();
        }
        for (String pasted : List.of(
                "[nginx, " + sidekiq.path("addStep").asText() + "]",
                "[nginx], ignore: [" + sidekiq.path("ignore").asText() + "]")) {
            try (Operated on = nginxAndSidekiq(Operated.NGINX.replace("[nginx]", pasted))) {
                on.run("doctor", "--probe").exited(0);
            }
        }
    }

    @Test
    void aHundredAndTwentyEnvironmentsFitAScreenWithTheirProblemsFirstAndGrouped() throws IOException {
        String config = IntStream.range(0, 120)
                .mapToObj(i -> "  shop-%03d: {}\n".formatted(i))
                .collect(Collectors.joining(
                        "", "dispatcher: shared\ndefaults: {attachPolicyToRole: app}\nenvironments:\n", ""));
        try (Operated on = new Operated(config)) {
            Map<String, String> answers = new HashMap<>();
            IntStream.range(0, 120)
                    .forEach(i ->
                            answers.put(on.instance("shop-%03d".formatted(i)).id(), answer(i)));
            on.aws
                    .api()
                    .add(
                            Service.SSM,
                            "GetCommandInvocation",
                            request -> Fields.of("Status", "Success")
                                    .and(
                                            "StandardOutputContent",
                                            answers.getOrDefault(request.text("InstanceId"), "")));

            String screen = on.run("doctor", "--probe").exited(1).out();

            assertThat(screen.lines()).hasSizeLessThanOrEqualTo(24);
            assertThat(screen)
                    .containsSubsequence(
                            "fail    probe: uncovered: Celery",
                            "in 10: shop-110, shop-111",
                            "warn    probe: metadata",
                            "in 40: shop-000, shop-003",
                            "Celery, in 10: shop-110",
                            "- {type: process, match: celery}",
                            "ignore: [\"^celery .*\"]",
                            "100  nginx (auto), puma (auto): shop-000",
                            "10  Sidekiq (auto), nginx (auto), puma (auto): shop-100",
                            "120 environments: ");
            Stream<String> twelve = IntStream.range(100, 112).mapToObj("--env=shop-%d"::formatted);
            assertThat(on.run(Stream.concat(Stream.of("doctor", "--probe", "--verbose"), twelve)
                                    .toArray(String[]::new))
                            .out())
                    .containsSubsequence(
                            "broken    shop-110",
                            "at-risk   shop-102",
                            "ready     shop-100",
                            "work    Sidekiq: covered by auto; gets TERM (1 instance)");
        }
    }

    @Test
    void theCensusIsInTheJsonAndOnlyItsUnknownServicesAreInTheText() throws IOException {
        try (Operated on = new Operated(Operated.NGINX)) {
            String first = on.instance("web").id();
            String second = on.group("web").launch(on.aws.iam().role("app")).id();
            String census = """
                    probe ok auto: found nginx
                    probe service redis: helper; the catalog knows it: a store; pid %1$d
                    probe service poller.service: unknown; no package installed its unit; pid 1%1$d; \
                    add {type: systemd, unit: poller.service}; or ignore ^poller\\.service$
                    """;
            Map<String, String> answers = Map.of(
                    first,
                    census.formatted(7),
                    second,
                    census.formatted(8) + "probe service backup: job; cron started it; pid 9\n");
            on.aws
                    .api()
                    .add(
                            Service.SSM,
                            "GetCommandInvocation",
                            request -> Fields.of("Status", "Success")
                                    .and(
                                            "StandardOutputContent",
                                            answers.getOrDefault(request.text("InstanceId"), "")));

            JsonNode services = on.run("doctor", "--probe", "--json").json().at("/environments/0/services");

            assertThat(services.findValuesAsText("name")).containsExactly("redis", "poller.service", "backup");
            assertThat(services.findValuesAsText("kind")).containsExactly("helper", "unknown", "job");
            assertThat(services.at("/0/reason").asText()).isEqualTo("the catalog knows it: a store");
            assertThat(services.at("/0/addStep").isNull()).isTrue();
            assertThat(services.at("/1/addStep").asText()).isEqualTo("{type: systemd, unit: poller.service}");
            assertThat(services.at("/1/instances")).map(JsonNode::asText).containsExactlyInAnyOrder(first, second);
            assertThat(services.at("/2/instances")).map(JsonNode::asText).containsExactly(second);
            assertThat(on.run("doctor", "--probe").out())
                    .containsSubsequence(
                            "service poller.service: unknown; no package installed its unit (2 instances)",
                            "add to its steps:  - {type: systemd, unit: poller.service}",
                            "ignore: [\"^poller\\\\.service$\"]")
                    .doesNotContain("redis", "backup");
        }
    }

    private static String answer(int number) {
        String answer = "probe ok auto: found nginx\n" + COVERED.formatted("nginx", number + 1)
                + COVERED.formatted("puma", number + 2) + (number % 3 == 0 ? "probe warn metadata: slow\n" : "");
        if (number >= 110) {
            return answer + "probe work Celery: uncovered; add {type: process, match: celery}; or ignore ^celery .*\n"
                    + "probe fail uncovered: Celery (pid " + number + ") could take a job\n";
        }
        return number >= 100 ? answer + COVERED.formatted("Sidekiq", number) : answer;
    }

    private static Operated nginxAndSidekiq(String config) throws IOException {
        Operated on = new Operated(config);
        LocalInstance machine = on.boot(on.instance("web"));
        Instances.orSkip(() -> Workloads.start(machine, List.of(DrainStep.sidekiq(), DrainStep.nginx())));
        return on;
    }
}
