package dev.gracefuldrain.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gracefuldrain.engine.Engine;
import dev.gracefuldrain.engine.Run;
import dev.gracefuldrain.operations.standin.BeanstalkApis;
import dev.gracefuldrain.operations.standin.IdentityApis;
import dev.gracefuldrain.operations.standin.InstanceApis;
import dev.gracefuldrain.operations.standin.LogsApis;
import dev.gracefuldrain.operations.standin.WiringApis;
import dev.gracefuldrain.rehearsal.aws.LocalAws;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Group;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Termination;
import dev.gracefuldrain.rehearsal.aws.ec2.Instance;
import dev.gracefuldrain.rehearsal.aws.ssm.Agent;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.InstanceOptions;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.stack.DeployedStack;
import dev.gracefuldrain.rehearsal.stack.ExistingGroup;
import dev.gracefuldrain.rehearsal.workload.Job;
import dev.gracefuldrain.rehearsal.workload.JobState;
import dev.gracefuldrain.rehearsal.workload.Work;
import dev.gracefuldrain.rehearsal.workload.Workloads;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.testing.Instances;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Someone with credentials and the jar, in an empty folder, who operates what the example program has deployed. */
record OnCallEngineer(LocalAws aws, Path folder) {
    static void operates(DeployedStack example, Path empty) {
        try (LocalAws aws = LocalAws.start(example);
                WiringApis unused = new WiringApis(aws)) {
            new IdentityApis(aws);
            new InstanceApis(aws);
            new BeanstalkApis(aws);
            new LogsApis(aws);
            Group web = aws.autoScaling()
                    .group(ExistingGroup.beanstalk("shop-web", 0).name());
            Group workers = aws.autoScaling()
                    .group(example.ofType("aws:autoscaling/group:Group")
                            .get(0)
                            .outputs()
                            .path("name")
                            .asText());
            Instance server = web.launch(aws.iam().role("aws-elasticbeanstalk-ec2-role"));
            Instance worker = workers.launch(aws.iam().role("sidekiq-workers"));
            OnCallEngineer engineer = new OnCallEngineer(aws, empty);

            JsonNode doctor = engineer.run("doctor");
            assertThat(doctor.findValuesAsText("key")).containsExactly("jobs", "shop-web");
            assertThat(doctor.findValuesAsText("verdict")).containsOnly("ready");

            engineer.drillsWhileARequestRuns(server);

            aws.eventBridge().rules().values().forEach(rule -> rule.setEnabled(false));
            Termination stuck = workers.scaleIn(worker);
            JsonNode status = engineer.run("status", "--stack", "engine-test");
            assertThat(status.at("/draining/0/instance").asText()).isEqualTo(worker.id());
            assertThat(status.at("/outcomes/0/instance").asText()).isEqualTo(server.id());

            engineer.run("release", worker.id(), "--yes");
            assertThat(stuck.isHeld()).isFalse();
            assertThat(empty).isEmptyDirectory();
        }
    }

    private void drillsWhileARequestRuns(Instance server) {
        Agent agent = aws.ssm().agent(server);
        try (LocalInstance machine = Instances.start(InstanceOptions.defaults().reaching(agent.ports()))) {
            agent.runOn(machine);
            var nginx = Instances.orSkip(() -> Workloads.start(machine, List.of(DrainStep.nginx())))
                    .get(0);
            Job request = nginx.start(Work.untilTold());

            CompletableFuture<JsonNode> drill = CompletableFuture.supplyAsync(
                    () -> run("drill", "--env", "shop-web", "--yes"), task -> new Thread(task).start());
            Await.until("nginx to be quiet", () -> drill.isDone() || nginx.isQuiet());
            request.finish();

            assertThat(drill.join().path("outcome").asText()).isEqualTo("drained");
            assertThat(request.state()).isEqualTo(JobState.FINISHED);
        }
    }

    private JsonNode run(String... arguments) {
        Map<String, String> variables = new HashMap<>(aws.operator().environment());
        variables.put("AWS_ENDPOINT_URL", aws.endpoint().toString());
        variables.put("AWS_EC2_METADATA_DISABLED", "true");
        String jar = Engine.CHECKOUT.resolve("target/graceful-drain-cli.jar").toString();
        List<String> command = Stream.of(
                        List.of(Command.JAVA, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar", jar),
                        List.of(arguments),
                        List.of("--from-aws", "--region", "eu-west-1", "--json"))
                .flatMap(List::stream)
                .toList();
        return Run.in(folder, variables, command).succeeded().json();
    }
}
