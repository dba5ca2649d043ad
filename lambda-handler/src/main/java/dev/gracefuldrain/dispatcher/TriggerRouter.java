package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.CommandRun;
import dev.gracefuldrain.contract.DrainCommand;
import dev.gracefuldrain.contract.ListedCommand;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** Turns each trigger into a check of the instances that it concerns.  */
final class TriggerRouter {
    /** A sweep stops this early, which leaves time for its last log line and for calls that are slow to abort. */
    private static final Duration RESERVE = Duration.ofSeconds(15);

    /** Lambda's last retry comes three minutes after an event, and must not end in a dead letter for a temporary fault. */
    private static final Duration WORTH_A_RETRY = Duration.ofSeconds(150);

    /** Each round of throttled calls takes a few seconds. */
    private static final int SPOT_ROUNDS = 20;

    /** An event is handled within this time, cold start included, unless it or its calls have had to wait. */
    private static final Duration PROMPT = Duration.ofSeconds(10);

    private final Settings settings;
    private final Aws aws;
    private final TaskRunner taskRunner;
    private final InstantSource clock;
    private final Log log;
    private final FactReader reader;
    private final ActionRunner actions;
    private final HistoryRecorder history;

    TriggerRouter(
            Settings settings,
            Aws aws,
            Function<Facts, Action> table,
            TaskRunner taskRunner,
            RecordedCommands recorded,
            InstantSource clock,
            Consumer<String> out) {
        this.settings = settings;
        this.aws = aws;
        this.taskRunner = taskRunner;
        this.clock = clock;
        this.log = new Log(settings.scope(), clock, out);
        this.reader = new FactReader(aws, clock, log);
        this.actions = new ActionRunner(aws, reader, table, recorded, clock, log);
        this.history = new HistoryRecorder(settings, reader, actions, recorded, clock, log);
    }

    /** Throws when Lambda should try the event again, and in the end put it in the dead-letter queue. */
    void handle(Trigger trigger, Duration remaining) {
        try {
            route(trigger, remaining);
        } catch (RuntimeException failure) {
            log.failure(failure).with("trigger", trigger).write();
            if (!AwsFailure.temporary(failure) || worthARetry(trigger, failure)) {
                throw failure;
            }
        }
    }

    /**
     * A sweep makes up for any event but a spot warning, though it cannot count a drain that released itself. Under
     * throttling, a retry would only take calls from instances that have no command yet.
     */
    private boolean worthARetry(Trigger trigger, RuntimeException failure) {
        Instant oldest = clock.instant().minus(WORTH_A_RETRY);
        return !AwsFailure.throttled(failure)
                && ((trigger instanceof Trigger.CommandEnded ended
                                && ended.time().isAfter(oldest))
                        || (trigger instanceof Trigger.SpotWarning warning
                                && warning.time().isAfter(oldest)));
    }

    private void route(Trigger trigger, Duration remaining) {
        if (trigger instanceof Trigger.Schedule) {
            new Sweep(settings, aws.autoScaling(), reader, actions, history, taskRunner, clock, log)
                    .run(remaining.minus(RESERVE));
        } else if (trigger instanceof Trigger.LifecycleAction action) {
            lifecycleAction(action);
        } else if (trigger instanceof Trigger.CommandEnded ended) {
            commandEnded(ended);
        } else if (trigger instanceof Trigger.SpotWarning warning) {
            spotWarningUntil(
                    warning, clock.instant().plus(remaining).minus(RESERVE).minus(RESERVE));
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
        if (actions.checkHold(enrolled, reader.onLifecycleAction(enrolled, event))
                .isEmpty()) {
            ignore(event, "the hook no longer holds the instance");
        }
    }

    private void commandEnded(Trigger.CommandEnded event) {
        CommandListing listing = reader.commands().ofDocument(event.instance(), event.document());
        Optional<ListedCommand> listed = listing.drains().stream()
                .filter(each -> each.command().id().equals(event.commandId()))
                .findFirst();
        if (listed.isEmpty() && !listing.others().contains(event.commandId())) {
            throw notShownYet(event);
        }
        Optional<Environment> environment =
                listed.flatMap(each -> settings.withHook(each.command().hook()));
        if (environment.isEmpty()) {
            ignore(event, "not a drain for one of this dispatcher's hooks");
            return;
        }
        DrainCommand command = listed.orElseThrow().command();
        EnrolledInstance enrolled = new EnrolledInstance(environment.get(), command.group(), event.instance());
        CommandRun run = event.succeeded()
                ? new CommandRun(command, CommandRun.State.ENDED, true, 0, "")
                : aws.runCommand().run(command, event.instance());
        if (!run.over()) {
            throw notShownYet(event);
        }
        List<ListedCommand> all = new ArrayList<>(listing.drains());
        if (!event.document().equals(environment.get().document())) {
            // The document has been renamed since, and later tries have its new name.
            all.addAll(reader.commands()
                    .ofDocument(event.instance(), environment.get().document())
                    .drains());
        }
        if (actions.checkHold(enrolled, reader.onCommandEnded(enrolled, all, run))
                .isEmpty()) {
            CommandRun told = event.succeeded() ? withLastLine(run, event) : run;
            actions.act(enrolled, reader.notHeld(enrolled, all, told, event.time()));
        }
    }

    /**
     * The event proves a success, and this call only adds the script's last line, so no release waits for it. An event
     * that is handled late shows that AWS is throttling, and the call would then take its turn from one that matters.
     */
    private CommandRun withLastLine(CommandRun success, Trigger.CommandEnded event) {
        if (clock.instant().isAfter(event.time().plus(PROMPT))) {
            return success;
        }
        try {
            CommandRun read = aws.runCommand().run(success.command(), event.instance());
            return read.exitCode() == 0 ? read : success;
        } catch (AwsFailure unread) {
            return success;
        }
    }

    private static AwsFailure notShownYet(Trigger.CommandEnded event) {
        return new AwsFailure(
                AwsFailure.Kind.TEMPORARY, "SSM does not show the end of command " + event.commandId() + " yet");
    }

    /** No sweep sees a spot warning, and Lambda's retry would come a minute into the two that are left. */
    private void spotWarningUntil(Trigger.SpotWarning event, Instant stop) {
        for (int round = 1; ; round++) {
            try {
                spotWarning(event);
                return;
            } catch (AwsFailure failure) {
                if (!AwsFailure.throttled(failure)
                        || round == SPOT_ROUNDS
                        || clock.instant().isAfter(stop)) {
                    throw failure;
                }
            }
        }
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
