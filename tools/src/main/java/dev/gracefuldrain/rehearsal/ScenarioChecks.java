package dev.gracefuldrain.rehearsal;

import com.google.common.base.Ascii;
import dev.gracefuldrain.rehearsal.aws.LocalAws;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Release;
import dev.gracefuldrain.rehearsal.aws.ec2.Instance;
import dev.gracefuldrain.rehearsal.aws.monitoring.Alarm;
import dev.gracefuldrain.rehearsal.result.Check;
import dev.gracefuldrain.rehearsal.result.EnvironmentResult;
import dev.gracefuldrain.rehearsal.result.JobSpan;
import dev.gracefuldrain.rehearsal.result.Moment;
import dev.gracefuldrain.rehearsal.result.Verdict;
import dev.gracefuldrain.rehearsal.workload.JobRecord;
import dev.gracefuldrain.rehearsal.workload.JobState;
import dev.gracefuldrain.rehearsal.workload.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Checks what happened in a scenario against what is promised. It asks the jobs and the local AWS, never the script. */
final class ScenarioChecks {
    private static final Set<String> ALARMING =
            Set.of("timed-out", "step-failed", "nothing-found", "unreachable", "cut-short", "uncovered");

    private static final String WIRING_ONLY =
            "only the wiring was tried: no job of yours was drained, since the entry has only command steps";

    private final LocalAws aws;
    private final EventRecorder recorder;
    private final Jobs jobs;
    private final List<Check> checks = new ArrayList<>();
    private final List<String> outcomes = new ArrayList<>();
    private List<String> alarms = List.of();
    private @Nullable Double releaseSeconds;
    private String summary = "";

    ScenarioChecks(LocalAws aws, EventRecorder recorder, Jobs jobs) {
        this.aws = aws;
        this.recorder = recorder;
        this.jobs = jobs;
    }

    void check(boolean passed, String ifPassed, String ifFailed) {
        checks.add(new Check(passed, passed ? ifPassed : ifFailed));
    }

    /** What to say of the environment if every check passes. */
    void conclude(String sentence) {
        summary = sentence;
    }

    void jobsFinishedBefore(Release release) {
        for (Jobs.Given each : jobs.inFlight()) {
            JobRecord record = each.job().record();
            String job = "the " + each.workload().name() + " job in flight ";
            check(
                    record.state() == JobState.FINISHED && record.runs() == 1,
                    job + "finished",
                    job + (record.runs() > 1 ? "ran " + record.runs() + " times" : "was " + word(record.state())));
        }
        jobs.lastEnd().ifPresent(end -> {
            double seconds = Duration.between(end, release.at()).toMillis() / 1000.0;
            boolean inOrder = release.at().isAfter(end);
            releaseSeconds = inOrder ? seconds : null;
            check(
                    inOrder,
                    String.format(Locale.ROOT, "the instance was released %.2f s after its last job ended", seconds),
                    "the instance was released before its last job ended");
        });
    }

    void newWorkWasKeptOut() {
        for (Jobs.Given each : jobs.offered()) {
            JobRecord record = each.job().record();
            String job = "the job offered to " + each.workload().name() + " during the drain ";
            check(
                    record.runs() == 0 && (record.state() == JobState.REFUSED || record.state() == JobState.QUEUED),
                    job + (record.state() == JobState.REFUSED ? "was refused" : "stayed queued"),
                    job + "was " + (record.runs() > 0 ? "started" : word(record.state())));
        }
    }

    void nothingWasSignalledTwice() {
        for (Workload workload : jobs.workloads()) {
            check(
                    workload.signals().size() <= 1 && workload.starts() == 1,
                    workload.name() + " was not signalled twice",
                    workload.name() + " got the signals " + workload.signals() + " and started " + workload.starts()
                            + " times");
        }
    }

    void nothingWasTouched() {
        for (Workload workload : jobs.workloads()) {
            check(
                    workload.signals().isEmpty(),
                    workload.name() + " got no signal",
                    workload.name() + " got the signals " + workload.signals());
        }
    }

    void releasedBy(Release release, String session, String who) {
        check(
                release.by().equals(session),
                who + " completed the lifecycle action",
                who + " should have completed the lifecycle action, but it ended by "
                        + (release.by().isEmpty() ? word(release.cause()) : "a call from " + release.by()));
    }

    /** The outcome is the wanted one alone, and it raises an alarm and sends a message only if it is a bad one. */
    void outcomeIs(String wanted, Instance instance) {
        List<EventRecorder.LoggedOutcome> seen = recorder.outcomes();
        List<String> names =
                seen.stream().map(EventRecorder.LoggedOutcome::name).distinct().toList();
        outcomes.addAll(names);
        check(
                names.equals(List.of(wanted)),
                "the outcome is " + wanted,
                "the outcome should be " + wanted + ", but is "
                        + seen.stream()
                                .map(each -> each.name() + " (" + each.reason() + ")")
                                .collect(Collectors.joining(" and ")));

        List<Alarm> raised = aws.cloudWatch().raisedBy(datum -> recorder.concerns(datum.source()));
        alarms = raised.stream().map(Alarm::name).toList();
        boolean published =
                aws.sns().messages().stream().anyMatch(message -> message.body().contains(instance.id()));
        if (ALARMING.contains(wanted)) {
            check(
                    raised.stream().anyMatch(alarm -> !alarm.actions().isEmpty()),
                    "its metric raises the alarm " + String.join(", ", alarms),
                    "no deployed alarm with an action watches this outcome's metrics");
            check(
                    published,
                    "a message that names the instance reached the alarm topic",
                    "the alarm topic got no message");
        } else {
            check(
                    raised.isEmpty() && !published,
                    "no alarm is raised",
                    "it should raise no alarm, but raises "
                            + (raised.isEmpty() ? "a message" : String.join(", ", alarms)));
        }
    }

    EnvironmentResult result(
            RehearsedEnvironment subject, Optional<ScenarioStopped> stop, List<JobSpan> spans, List<Moment> timeline) {
        if (stop.filter(reason -> reason.verdict() == Verdict.SKIPPED).isPresent()) {
            return EnvironmentResult.notRun(
                    subject.key(), Verdict.SKIPPED, stop.get().why());
        }
        stop.ifPresent(reason -> checks.add(new Check(false, reason.why())));
        Optional<String> failure = stop.map(ScenarioStopped::why)
                .or(() -> checks.stream()
                        .filter(check -> !check.passed())
                        .map(Check::text)
                        .findFirst());
        return new EnvironmentResult(
                subject.key(),
                failure.isPresent() ? Verdict.FAILED : Verdict.PASSED,
                failure.orElse(subject.hasOnlyCommands() ? WIRING_ONLY : summary),
                outcomes,
                alarms,
                releaseSeconds,
                checks,
                spans,
                timeline,
                subject.notes(),
                null);
    }

    static String word(Enum<?> value) {
        return Ascii.toLowerCase(value.name()).replace('_', ' ');
    }
}
