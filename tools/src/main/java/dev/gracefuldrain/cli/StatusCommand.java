package dev.gracefuldrain.cli;

import dev.gracefuldrain.cli.Screen.Colour;
import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Fleet;
import dev.gracefuldrain.operations.aws.OperationException;
import dev.gracefuldrain.operations.drains.OutcomeRecord;
import dev.gracefuldrain.operations.drains.Status;
import dev.gracefuldrain.operations.drains.StatusReader;
import dev.gracefuldrain.operations.drains.Story;
import dev.gracefuldrain.operations.drains.StoryReader;
import dev.gracefuldrain.spec.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "status",
        header = "Show drains in progress and recent outcomes, or one instance's story.",
        description =
                "Who is draining or quiet, and until when; then each recent outcome with its script's last lines. It only reads.",
        footer =
                "%nExit status: 0 fine, 1 an overdue drain, an outcome that alarms or something that could not be read,"
                        + " 2 bad usage, config or credentials.")
final class StatusCommand extends AwsCommand {
    private static final int WORD = 15;
    private static final Duration LONGEST_WINDOW = Duration.ofDays(3653);

    @Parameters(
            paramLabel = "INSTANCE",
            arity = "0..1",
            description =
                    "Show this instance's timeline, what ran on it, how that ended, what holds it, and the next step.")
    private @Nullable String instance;

    @Option(
            names = "--since",
            paramLabel = "DURATION",
            description = "How far back to look for outcomes, like 90m or 72h. Default: 24h, or 30d for one instance.")
    private @Nullable String since;

    @Option(names = "--limit", paramLabel = "N", description = "The most outcomes to show. Default: ${DEFAULT-VALUE}.")
    private int limit = 20;

    @Option(
            names = "--lines",
            paramLabel = "N",
            description = "How many of each script's last lines to show. Default: ${DEFAULT-VALUE}.")
    private int lines = 3;

    private Duration window = Duration.ZERO;
    private boolean hasFoundInstance;

    @Override
    void validate() {
        if (instance != null) {
            InstanceId.check(instance);
        }
        window = DurationOption.read(
                "--since",
                since != null ? since : instance == null ? "24h" : "30d",
                LONGEST_WINDOW,
                "ten years, the longest that logs are kept");
        if (limit < 0 || lines < 0) {
            throw new ConfigException(
                    (limit < 0 ? "--limit: " + limit : "--lines: " + lines) + " is negative: use 0 or more");
        }
    }

    @Override
    boolean needsEveryHold() {
        return true;
    }

    @Override
    boolean takesSeveralStacks() {
        return true;
    }

    @Override
    void afterAllStacks() {
        if (instance != null && !hasFoundInstance) {
            throw new OperationException(
                    instance + " is in no environment that was searched, and has no record in the last "
                            + Durations.format(window) + ": check the region, --stack and --env, or raise --since");
        }
    }

    @Override
    int run(Fleet fleet, List<Entry> entries) {
        return instance == null ? showAll(fleet, entries) : showStory(fleet, entries, instance);
    }

    private int showStory(Fleet fleet, List<Entry> entries, String id) {
        Optional<Story> found =
                new StoryReader(fleet, parallel(), id, Instant.now().minus(window)).read(entries);
        found.ifPresent(story -> {
            hasFoundInstance = true;
            if (options.json()) {
                printJson(fleet, story);
            } else {
                out().line(heading(fleet));
                new StoryView(out()).show(story);
            }
        });
        return found.filter(story -> !story.ok()).isPresent() ? FOUND_A_PROBLEM : ExitCode.OK;
    }

    private int showAll(Fleet fleet, List<Entry> entries) {
        Status status = new StatusReader(fleet, parallel(), lines).read(entries, window, limit);
        if (options.json()) {
            printJson(fleet, status);
        } else {
            out().line(heading(fleet));
            status.unknown().forEach(problem -> out().line(Colour.YELLOW, "unknown", WORD, problem));
            draining(status);
            quiet(status);
            outcomes(status);
        }
        return status.ok() ? ExitCode.OK : FOUND_A_PROBLEM;
    }

    private void draining(Status status) {
        out().line("");
        out().line(status.draining().isEmpty() ? "No drain in progress was found." : "In progress:");
        for (Status.Draining drain : status.draining()) {
            out().line(
                            drain.state() == Status.State.OVERDUE ? Colour.RED : Colour.YELLOW,
                            drain.state().toString(),
                            WORD,
                            drain.environment() + " " + drain.instance()
                                    + drain.seconds()
                                            .map(seconds -> ", for " + Screen.seconds(seconds))
                                            .orElse("")
                                    + drain.deadline()
                                            .filter(deadline -> drain.state() != Status.State.ENDED)
                                            .map(StatusCommand::until)
                                            .orElse(""));
            if (drain.state() != Status.State.DRAINING) {
                detail(drain.state().meaning());
            }
            if (!drain.otherHooks().isEmpty()) {
                detail((drain.state() == Status.State.OTHER_HOOK ? "held by: " : "may also be held by: ")
                        + String.join(", ", drain.otherHooks()));
            }
            drain.lastLines().forEach(line -> detail("| " + line));
        }
    }

    private void quiet(Status status) {
        if (!status.quiet().isEmpty()) {
            out().line("");
            out().line("Quieted by an operator:");
        }
        for (Status.Quiet quiet : status.quiet()) {
            out().line(
                            Colour.YELLOW,
                            quiet.state(),
                            WORD,
                            quiet.environment() + " " + quiet.instance() + until(quiet.until()));
            if (!quiet.detail().isEmpty()) {
                detail(quiet.detail());
            }
        }
    }

    private void outcomes(Status status) {
        long total =
                status.counts().values().stream().mapToLong(Long::longValue).sum();
        String period = "the last " + Durations.format(window);
        out().line("");
        out().line(
                        total == 0
                                ? "No outcome was found in " + period + "."
                                : "Outcomes in " + period + ": " + Screen.counts(status.counts()));
        for (OutcomeRecord outcome : status.outcomes()) {
            out().line(
                            colour(outcome),
                            outcome.outcome(),
                            WORD,
                            outcome.environment() + " " + outcome.instance() + ", after "
                                    + Screen.seconds(outcome.seconds()) + ", at " + Screen.time(outcome.time()));
            detail(outcome.reason());
            outcome.lastLines().forEach(line -> detail("| " + line));
            if (outcome.alarms()) {
                detail("`status " + outcome.instance() + "` has its story, and the next step.");
            }
        }
        if (total > status.outcomes().size()) {
            out().line("Raise --limit to see " + (total - status.outcomes().size()) + " more.");
        }
    }

    private static String until(Instant deadline) {
        long left = Duration.between(Instant.now(), deadline).toSeconds();
        return ", until " + Screen.time(deadline) + " (" + Screen.seconds(Math.abs(left))
                + (left < 0 ? " ago)" : " left)");
    }

    private void detail(String text) {
        out().line(" ".repeat(WORD) + text);
    }

    private static Colour colour(OutcomeRecord outcome) {
        return switch (outcome.outcome()) {
            case "drained" -> Colour.GREEN;
            case "unverified" -> Colour.YELLOW;
            default -> outcome.alarms() ? Colour.RED : Colour.FAINT;
        };
    }
}
