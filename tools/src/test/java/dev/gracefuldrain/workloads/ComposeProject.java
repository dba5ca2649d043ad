package dev.gracefuldrain.workloads;

import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.workload.Docker;
import dev.gracefuldrain.testing.Instances;
import dev.gracefuldrain.testing.Programs;
import java.util.List;
import java.util.stream.Stream;

/** The application under real Compose: nginx on port 80, gunicorn, an RQ worker, its Redis and a log sidecar. */
public record ComposeProject(App app, Docker docker) {
    public static ComposeProject start(LocalInstance machine) {
        Stream.of("nginx", "gunicorn", "rq", "redis-server").forEach(Programs::require);
        String compose = Programs.require("docker-compose").toString();
        App app = new App(machine);
        app.writeNginxLocation("proxy_pass http://172.30.0.100:8000;");
        Docker docker = Instances.orSkip(() -> Docker.start(machine));
        docker.run(Command.of(compose, "--file", app.file("compose.yaml"), "up", "--detach"));
        app.finish("first");
        Command request = Command.of("curl", "--silent", "http://127.0.0.1/first");
        Await.until(
                "the proxy and the web service",
                () -> machine.run(request).stdout().equals("done"));
        return new ComposeProject(app, docker);
    }

    /** Puts a job in the worker's queue. */
    public void enqueue(String job) {
        app.run("rq enqueue --url redis://172.30.0.101 jobs.run " + job);
    }

    /** The names of the services that run, sorted. */
    public List<String> running() {
        return docker.run(Command.of("docker", "ps", "--format", "{{.Label \"com.docker.compose.service\"}}"))
                .lines()
                .sorted()
                .toList();
    }
}
