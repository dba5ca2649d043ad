package dev.gracefuldrain.rehearsal.workload;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Suppliers;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.Program;
import dev.gracefuldrain.spec.BeanstalkWorkerStep;
import dev.gracefuldrain.spec.CommandStep;
import dev.gracefuldrain.spec.DockerStep;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.NginxStep;
import dev.gracefuldrain.spec.PortStep;
import dev.gracefuldrain.spec.ProcessStep;
import dev.gracefuldrain.spec.SidekiqStep;
import dev.gracefuldrain.spec.Signal;
import dev.gracefuldrain.spec.SystemdStep;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Reads a list of steps as the machine that it most likely describes. The first web step leads to an application; a
 * {@code port} step names that application's port; and the first {@code process} or {@code systemd} step after them is
 * the application's server. Every other step has a program to itself.
 */
final class WorkloadLayout {
    private static final int FIRST_SPARE_PORT = 5000;

    private final WorkloadHome home;
    private final List<DrainStep> steps;
    private final Supervision supervision;
    private final SqsdModel model;
    private final Supplier<Docker> docker;
    private final Map<DrainStep, Workload> byStep = new HashMap<>();
    private final Map<Integer, Workload> byPort = new HashMap<>();
    private final Set<Workload> waitedFor = new HashSet<>();
    private final Set<Integer> takenPorts = new HashSet<>();

    WorkloadLayout(WorkloadHome home, List<DrainStep> steps, Supervision supervision, SqsdModel model) {
        this.home = home;
        this.steps = steps;
        this.supervision = supervision;
        this.model = model;
        docker = Suppliers.memoize(() -> Docker.start(home.instance()));
        steps.forEach(step -> namedPort(step).ifPresent(takenPorts::add));
    }

    /** Where the lines of the command step at this position find their stand-in. */
    static String handle(int stepIndex) {
        return "/run/stand-in-" + stepIndex;
    }

    /** The programs that the workload of this step needs on this machine. */
    static Stream<Program> programs(DrainStep step) {
        if (step instanceof NginxStep || step instanceof BeanstalkWorkerStep) {
            return Stream.of(Nginx.PROGRAM);
        }
        if (step instanceof SidekiqStep) {
            return Stream.of(Sidekiq.SIDEKIQ, Sidekiq.REDIS);
        }
        if (step instanceof DockerStep) {
            return Stream.of(Program.SYSTEMD, Docker.ENGINE, Docker.CLIENT);
        }
        return step instanceof SystemdStep ? Stream.of(Program.SYSTEMD) : Stream.empty();
    }

    Workloads start() {
        // sqsd posts to port 80, so its nginx is started first and gets that port.
        only(BeanstalkWorkerStep.class).forEach(this::startBeanstalkWorker);
        only(NginxStep.class).forEach(this::startNginx);
        only(PortStep.class).forEach(this::startPort);
        steps.stream().filter(step -> !byStep.containsKey(step)).forEachOrdered(this::startWorker);
        home.awaitReady();
        List<Workload> inOrder = steps.stream().map(byStep::get).toList();
        return new Workloads(
                inOrder, inOrder.stream().filter(waitedFor::contains).distinct().toList());
    }

    private void startBeanstalkWorker(BeanstalkWorkerStep step) {
        Workload running = byPort.get(Nginx.USUAL_PORT);
        if (running != null) {
            byStep.put(step, running);
            return;
        }
        Sqsd sqsd = new Sqsd(home, model, supervision);
        Workload workload = add(step, new Workload("Beanstalk worker", home, sqsd.service(), sqsd, true));
        int applicationPort = step.port().orElseGet(this::applicationPort);
        Optional<NginxStep> same = only(NginxStep.class).findFirst();
        Service nginx =
                Nginx.start(home, same.flatMap(NginxStep::pidFile), Nginx.USUAL_PORT, applicationPort, supervision);
        same.ifPresent(nginxStep -> byStep.put(nginxStep, workload.seenFrom("nginx", nginx)));
        byPort.put(Nginx.USUAL_PORT, workload);
        startApplication(step, applicationPort, workload);
    }

    private void startNginx(NginxStep step) {
        if (byStep.containsKey(step)) {
            return;
        }
        int port = byPort.containsKey(Nginx.USUAL_PORT) ? sparePort() : Nginx.USUAL_PORT;
        int applicationPort = applicationPort();
        Service nginx = Nginx.start(home, step.pidFile(), port, applicationPort, supervision);
        Workload workload = add(step, new Workload("nginx", home, nginx, new Requests(home.instance(), port), true));
        byPort.put(port, workload);
        startApplication(step, applicationPort, workload);
    }

    private void startPort(PortStep step) {
        Workload running = byPort.get(step.port());
        if (running != null) {
            byStep.put(step, running);
            return;
        }
        Optional<DrainStep> server = serverAfter(step);
        Service application = startServer(server, step.port());
        Intake requests = new Requests(home.instance(), step.port());
        Workload workload = add(step, new Workload("port " + step.port(), home, application, requests, false));
        server.ifPresent(owner -> byStep.put(owner, workload.seenFrom(name(owner), application)));
        byPort.put(step.port(), workload);
    }

    private void startApplication(DrainStep front, int port, Workload workload) {
        byPort.put(port, workload);
        Optional<DrainStep> server = serverAfter(front);
        Service application = startServer(server, port);
        server.ifPresent(owner -> byStep.put(owner, workload.seenFrom(name(owner), application)));
    }

    private Service startServer(Optional<DrainStep> owner, int port) {
        Command application = Application.command(home, port);
        return owner.map(step -> Worker.start(home, step, supervision, Optional.of(application))
                        .service())
                .orElseGet(() -> Service.start(
                        home, home.newFolder(), application, supervision.ofTheRest(), "application-" + port, "ready"));
    }

    private void startWorker(DrainStep step) {
        int index = steps.indexOf(step);
        if (step instanceof SidekiqStep) {
            Sidekiq sidekiq = new Sidekiq(home, supervision, step.optional() ? "sidekiq-optional" : "sidekiq");
            add(step, new Workload("Sidekiq", home, sidekiq.service(), sidekiq, true));
        } else if (step instanceof DockerStep container) {
            Worker worker = Worker.startContainer(home, container, docker.get());
            boolean signalledAtOnce = steps.stream().noneMatch(WorkloadLayout::isWeb);
            add(step, new Workload("container", home, worker.service(), worker, signalledAtOnce));
        } else if (step instanceof CommandStep command) {
            Worker worker = Worker.start(home, step, supervision.ofTheRest(), Optional.empty());
            worker.linkTo(handle(index), home.instance());
            Workload workload = add(
                    step,
                    new Workload(
                            "command",
                            home,
                            worker.service(),
                            worker,
                            command.quiet().isPresent()));
            if (command.idle().isEmpty()) {
                waitedFor.remove(workload);
            }
        } else {
            checkArgument(
                    step instanceof ProcessStep || step instanceof SystemdStep,
                    "the rehearsal has no workload for a %s step",
                    step.type());
            Worker worker = Worker.start(home, step, supervision, Optional.empty());
            boolean signalledAtOnce =
                    isSignalled(step) && steps.subList(0, index).stream().noneMatch(WorkloadLayout::isWeb);
            add(step, new Workload(name(step), home, worker.service(), worker, signalledAtOnce));
        }
    }

    /** The step that stops the application behind a web step, unless another application has it already. */
    private Optional<DrainStep> serverAfter(DrainStep web) {
        return steps.stream()
                .skip(steps.indexOf(web))
                .filter(WorkloadLayout::isSignalled)
                .findFirst()
                .filter(step -> !byStep.containsKey(step));
    }

    private int applicationPort() {
        return only(PortStep.class)
                .map(PortStep::port)
                .filter(port -> port != Nginx.USUAL_PORT && !byPort.containsKey(port))
                .findFirst()
                .orElseGet(this::sparePort);
    }

    private int sparePort() {
        int port = FIRST_SPARE_PORT;
        while (!takenPorts.add(port)) {
            port++;
        }
        return port;
    }

    private Workload add(DrainStep step, Workload workload) {
        byStep.put(step, workload);
        waitedFor.add(workload);
        return workload;
    }

    private <T extends DrainStep> Stream<T> only(Class<T> type) {
        return steps.stream().filter(type::isInstance).map(type::cast).distinct();
    }

    private static OptionalInt namedPort(DrainStep step) {
        if (step instanceof PortStep port) {
            return OptionalInt.of(port.port());
        }
        return step instanceof BeanstalkWorkerStep worker ? worker.port() : OptionalInt.empty();
    }

    private static boolean isSignalled(DrainStep step) {
        return step instanceof SystemdStep || (step instanceof ProcessStep process && process.signal() != Signal.NONE);
    }

    private static boolean isWeb(DrainStep step) {
        return step instanceof NginxStep || step instanceof PortStep || step instanceof BeanstalkWorkerStep;
    }

    private static String name(DrainStep step) {
        return step instanceof SystemdStep systemd ? "unit " + systemd.unit() : "process";
    }
}
