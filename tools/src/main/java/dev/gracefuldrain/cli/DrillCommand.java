package dev.gracefuldrain.cli;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import dev.gracefuldrain.cli.Screen.Colour;
import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Fleet;
import dev.gracefuldrain.operations.aws.OperationException;
import dev.gracefuldrain.operations.doctor.Diagnosis;
import dev.gracefuldrain.operations.doctor.Doctor;
import dev.gracefuldrain.operations.doctor.Finding;
import dev.gracefuldrain.operations.doctor.Verdict;
import dev.gracefuldrain.operations.drains.Drill;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.Durations;
import dev.gracefuldrain.spec.Text;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;

@Command(
        name = "drill",
        header = "Terminate one real instance, and follow its drain to the outcome.",
        description = "Runs doctor on the instance's environment and refuses if that fails. Then shows the account and"
                + " what it will do, and asks. The group keeps its capacity, so a new instance takes this one's place.",
        footer = "%nExit status: 0 drained, 1 refused or any other outcome, 2 bad usage, config or credentials.")
final class DrillCommand extends AwsCommand {
    private static final int MOST_SUGGESTED = 10;

    @Parameters(
            paramLabel = "INSTANCE",
            arity = "0..1",
            description = "The id of the instance. Without it, one is taken from the environment that --env names.")
    private @Nullable String chosen;

    @Mixin
    private CheckOptions checks = new CheckOptions();

    @Mixin
    Confirmation confirmation = new Confirmation();

    @Override
    void validate() {
        checks.request();
        if (chosen != null) {
            InstanceId.check(chosen);
        }
    }

    @Override
    int run(Fleet fleet, List<Entry> entries) {
        String instance = chosen == null ? choose(entries) : chosen;
        Entry entry = entries.stream()
                .filter(each -> each.inService().contains(instance))
                .max(Comparator.comparing(Entry::enforced))
                .orElseThrow(() -> new ConfigException("INSTANCE: " + instance + " is not in service in "
                        + searched(fleet) + ": " + candidates(entries)));
        if (!entry.enforced()) {
            throw new OperationException(entry.key() + " has mode: "
                    + Ascii.toLowerCase(entry.environment().settings().mode().name()) + ", so " + instance
                    + " would go undrained: set mode: enforce and run `pulumi up` first");
        }
        err().line(heading(fleet));
        requireHealthy(fleet, entry);
        announce(entry, instance);
        confirmation.require(err(), "Terminate " + instance + "?");
        Screen live = options.json() ? err() : out();
        Drill.Result result = new Drill(fleet, entry, instance, new StoryView(live)::event).run(InstantSource.system());
        if (options.json()) {
            printJson(
                    fleet,
                    ImmutableMap.of("ok", result.drained(), "environment", entry.key(), "instance", instance),
                    result);
        } else {
            out().line(
                            result.drained() ? Colour.GREEN : result.unverified() ? Colour.YELLOW : Colour.RED,
                            result.outcome(),
                            0,
                            "after " + Screen.seconds(result.seconds()) + ". " + result.reason());
        }
        return result.drained() ? ExitCode.OK : FOUND_A_PROBLEM;
    }

    /** Scale-in protection does not stop this termination, but it does say that someone wants the instance kept. */
    private String choose(List<Entry> entries) {
        return entries.stream()
                .filter(entry -> options.narrowed() && entries.size() == 1)
                .flatMap(entry -> entry.groups().stream())
                .flatMap(group -> group.instances().stream())
                .filter(member -> "InService".equals(member.lifecycleStateAsString())
                        && !Boolean.TRUE.equals(member.protectedFromScaleIn()))
                .map(member -> member.instanceId())
                .findFirst()
                .orElseThrow(() -> new ConfigException(
                        "name an instance, or with --env one environment that has an unprotected instance: "
                                + candidates(entries)));
    }

    private void requireHealthy(Fleet fleet, Entry entry) {
        Diagnosis diagnosis = new Doctor(fleet, List.of(entry), checks.request(), parallel()).examine();
        new DiagnosisView(err(), fleet.stacks().size() > 1).environments(diagnosis.environments());
        Diagnosis.Result result = diagnosis.environments().get(0);
        if (!diagnosis.passes()) {
            String failed = result.findings().stream()
                    .filter(Finding::isProblem)
                    .map(Finding::name)
                    .distinct()
                    .collect(Collectors.joining(","));
            throw new OperationException(
                    "doctor fails for " + entry.key() + " (" + failed + "), so nothing was terminated: fix that"
                            + (result.verdict() == Verdict.BROKEN ? " first" : ", or pass --accept " + failed));
        }
    }

    private void announce(Entry entry, String instance) {
        AutoScalingGroup group = entry.groups().stream()
                .filter(each -> Entry.inService(each).contains(instance))
                .findFirst()
                .orElseThrow();
        boolean replaced =
                group.suspendedProcesses().stream().noneMatch(process -> "Launch".equals(process.processName()));
        String steps = entry.configured()
                ? entry.spec().steps().stream().map(DrainStep::type).collect(Collectors.joining(", "))
                : "what its document names";
        err().line("");
        err().line("This terminates " + instance + " of " + entry.key() + ", in group "
                + Text.show(group.autoScalingGroupName()) + ".");
        err().line("It first drains " + steps + " for up to "
                + Durations.format(entry.spec().timing().timeout()) + ". Ctrl-C stops only the watching.");
        err().line("The desired capacity stays " + group.desiredCapacity()
                + (replaced
                        ? ", so the group launches another instance."
                        : ", but Launch is suspended, so no instance takes its place."));
        if (entry.inService().size() == 1) {
            err().line("It is the only instance in service: nothing takes new work until another is up.");
        }
    }

    private static String candidates(List<Entry> entries) {
        List<String> all = entries.stream()
                .filter(Entry::enforced)
                .flatMap(entry -> entry.inService().stream().map(id -> id + " (" + entry.key() + ")"))
                .toList();
        return all.isEmpty()
                ? "no environment with mode: enforce has one in service"
                : "choose from " + all.stream().limit(MOST_SUGGESTED).collect(Collectors.joining(", "))
                        + (all.size() > MOST_SUGGESTED
                                ? ", or narrow the other " + (all.size() - MOST_SUGGESTED) + " with --env"
                                : "");
    }
}
