package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.CommandRun;
import dev.gracefuldrain.contract.DrainCommand;
import dev.gracefuldrain.contract.ListedCommand;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** Turns each trigger into a check of the instances that it concerns. It keeps nothing between calls. */
final class TriggerRouter {
    /** A sweep stops this early, which leaves time for its last log line and for calls that are slow to abort. */
    private static final Duration RESERVE = Duration.ofSeconds(15);

    /** Lambda's last retry comes three minutes after an event. A read that is stale even then is no dead letter. */
    private static final Duration WORTH_A_RETRY = Duration.ofSeconds(150);

    private final Settings settings;
    private final Aws aws;
    private final TaskRunner taskRunner;
    private final InstantSource clock;
    private final Log log;
    private final FactReader reader;
    private final ActionRunner actions;

    TriggerRouter(
            Settings settings,
            Aws aws,
            Function<Facts, Action> table,
            TaskRunner taskRunner,
            InstantSource clock,
            Consumer<String> out) {
        this.settings = settings;
        this.aws = aws;
        this.taskRunner = taskRunner;
        this.clock = clock;
        this.log = new Log(settings.scope(), clock, out);
        this.reader = new FactReader(aws, clock, log);
        this.actions = new ActionRunner(aws, reader, table, log);
    }

    /** Throws when Lambda should try the event again, and in the end put it in the dead-letter queue. */
    void handle(Trigger trigger, Duration remaining) {
        try {
            route(trigger, remaining);
        } catch (RuntimeException failure) {
            log.failure(failure).with("trigger", trigger).write();
            // The next sweep does all that these two would have done, so a retry would only add to the throttling.
            boolean sweepCoversIt = trigger instanceof Trigger.Schedule || trigger instanceof Trigger.LifecycleAction;
            if (!sweepCoversIt || !AwsFailure.temporary(failure)) {
                throw failure;
            }
        }
    }

    private void route(Trigger trigger, Duration remaining) {
        if (trigger instanceof Trigger.Schedule) {
            new Sweep(settings, aws.autoScaling(), reader, actions, taskRunner, clock, log)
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
        EnrolledInstance enrolled = new EnrolledInstance(environment.get(), event.group(), event.instance());
        if (actions.checkHold(enrolled, reader.lazyFacts(enrolled, event.toWarmPool()))
                .isEmpty()) {
            ignore(event, "the hook no longer holds the instance");
        }
    }

    private void commandEnded(Trigger.CommandEnded event) {
        List<ListedCommand> commands = reader.commands(event.instance());
        Optional<DrainCommand> command = commands.stream()
                .map(ListedCommand::command)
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
        EnrolledInstance enrolled =
                new EnrolledInstance(environment.get(), command.get().group(), event.instance());
        CommandRun run = aws.runCommand().run(command.get(), event.instance());
        if (!run.over()) {
            notShownYet(event);
        } else if (actions.checkHold(enrolled, reader.lazyFacts(enrolled, true)).isEmpty()) {
            actions.act(enrolled, reader.notHeld(enrolled, commands, run, event.time()));
        }
    }

    /** No sweep sees an instance that released itself, so its outcome depends on this event. */
    private void notShownYet(Trigger.CommandEnded event) {
        if (clock.instant().isBefore(event.time().plus(WORTH_A_RETRY))) {
            throw new AwsFailure(
                    AwsFailure.Kind.TEMPORARY, "SSM does not show the end of command " + event.commandId() + " yet");
        }
        ignore(event, "SSM does not show that the command has ended");
    }

    private void spotWarning(Trigger.SpotWarning event) {
        Optional<EnrolledInstance> enrolled = aws.autoScaling()
                .member(event.instance())
                .flatMap(member -> settings.deployedTo(member.group())
                        .or(() -> aws.autoScaling().group(member.group()).flatMap(settings::owning))
                        .filter(Environment::spot)
                        .map(environment -> new EnrolledInstance(environment, member.group(), event.instance())));
        if (enrolled.isEmpty()) {
            ignore(event, "not an instance that this dispatcher drains on a spot warning");
            return;
        }
        actions.act(enrolled.get(), reader.warned(enrolled.get(), event));
    }

    private void ignore(Trigger trigger, String reason) {
        log.line("ignored").with("reason", reason).with("trigger", trigger).write();
    }
}
