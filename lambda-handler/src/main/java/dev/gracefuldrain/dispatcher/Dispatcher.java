package dev.gracefuldrain.dispatcher;

import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** Turns each trigger into a look at the instances that it concerns. It keeps nothing between calls. */
final class Dispatcher {
    /** Left over for a sweep's last line, and for calls that are slow to abort. */
    private static final Duration RESERVE = Duration.ofSeconds(15);

    /** Lambda's last retry comes three minutes after an event. A read that is stale even then is no dead letter. */
    private static final Duration WORTH_A_RETRY = Duration.ofSeconds(150);

    private final Settings settings;
    private final Aws aws;
    private final Workers workers;
    private final InstantSource clock;
    private final Log log;
    private final Inspector inspector;
    private final Operator operator;

    Dispatcher(
            Settings settings,
            Aws aws,
            Function<Facts, Action> table,
            Workers workers,
            InstantSource clock,
            Consumer<String> out) {
        this.settings = settings;
        this.aws = aws;
        this.workers = workers;
        this.clock = clock;
        this.log = new Log(settings.scope(), clock, out);
        this.inspector = new Inspector(aws, clock, log);
        this.operator = new Operator(aws, inspector, table, log);
    }

    /** Throws when Lambda should try the event again, and in the end put it in the dead-letter queue. */
    void handle(Trigger trigger, Duration remaining) {
        try {
            route(trigger, remaining);
        } catch (RuntimeException failure) {
            log.failure(failure).with("trigger", trigger).write();
            // The next sweep does all that these two would have done, so a retry would only add to the throttling.
            boolean sweepCoversIt = trigger instanceof Trigger.Schedule || trigger instanceof Trigger.LifecycleAction;
            if (!sweepCoversIt || !AwsFailure.passing(failure)) {
                throw failure;
            }
        }
    }

    private void route(Trigger trigger, Duration remaining) {
        if (trigger instanceof Trigger.Schedule) {
            new Sweep(settings, aws.autoScaling(), inspector, operator, workers, clock, log)
                    .run(remaining.minus(RESERVE));
        } else if (trigger instanceof Trigger.LifecycleAction action) {
            lifecycleAction(action);
        } else if (trigger instanceof Trigger.CommandEnded ended) {
            commandEnded(ended);
        } else if (trigger instanceof Trigger.SpotWarning warning) {
            spotWarning(warning);
        } else {
            ignore(trigger, "not an event that the dispatcher acts on");
        }
    }

    private void lifecycleAction(Trigger.LifecycleAction event) {
        Optional<Environment> environment = settings.withHook(event.hook());
        if (environment.isEmpty()) {
            ignore(event, "not one of this dispatcher's hooks");
            return;
        }
        Target target = new Target(environment.get(), event.group(), event.instance());
        if (operator.tend(target, inspector.survey(target, event.toWarmPool())).isEmpty()) {
            ignore(event, "the hook no longer holds the instance");
        }
    }

    private void commandEnded(Trigger.CommandEnded event) {
        List<Command> commands = inspector.commands(event.instance());
        Optional<Command> command = commands.stream()
                .filter(listed -> listed.id().equals(event.commandId()))
                .findFirst();
        if (command.isEmpty()) {
            notShownYet(event);
            return;
        }
        Optional<Environment> environment = settings.withHook(command.get().hook());
        if (environment.isEmpty()) {
            ignore(event, "not a drain for one of this dispatcher's hooks");
            return;
        }
        Target target = new Target(environment.get(), command.get().group(), event.instance());
        Run run = aws.runCommand().run(command.get(), event.instance());
        if (!run.over()) {
            notShownYet(event);
        } else if (operator.tend(target, inspector.survey(target, true)).isEmpty()) {
            operator.act(target, inspector.notHeld(target, commands, run, event.time()));
        }
    }

    /** No sweep sees an instance that released itself, so its outcome depends on this event. */
    private void notShownYet(Trigger.CommandEnded event) {
        if (clock.instant().isBefore(event.time().plus(WORTH_A_RETRY))) {
            throw new AwsFailure(
                    AwsFailure.Kind.PASSING, "SSM does not show the end of command " + event.commandId() + " yet");
        }
        ignore(event, "SSM does not show that the command has ended");
    }

    private void spotWarning(Trigger.SpotWarning event) {
        Optional<Target> target = aws.autoScaling()
                .member(event.instance())
                .flatMap(member -> settings.deployedTo(member.group())
                        .or(() -> aws.autoScaling().group(member.group()).flatMap(settings::owning))
                        .filter(Environment::spot)
                        .map(environment -> new Target(environment, member.group(), event.instance())));
        if (target.isEmpty()) {
            ignore(event, "not an instance that this dispatcher drains on a spot warning");
            return;
        }
        operator.act(target.get(), inspector.warned(target.get(), event));
    }

    private void ignore(Trigger trigger, String reason) {
        log.line("ignored").with("reason", reason).with("trigger", trigger).write();
    }
}
