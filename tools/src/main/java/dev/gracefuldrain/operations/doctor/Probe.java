package dev.gracefuldrain.operations.doctor;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import dev.gracefuldrain.config.Check;
import dev.gracefuldrain.contract.OutcomeLine;
import dev.gracefuldrain.contract.ScriptExit;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.operations.doctor.ProbeCommands.Request;
import dev.gracefuldrain.operations.doctor.ProbeCommands.Sent;
import dev.gracefuldrain.spec.Durations;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;
import software.amazon.awssdk.services.ssm.model.GetCommandInvocationResponse;

/** Runs the deployed document on instances in the mode that signals nothing, and reads what it found. */
final class Probe {
    private static final int MOST_INSTANCES_A_COMMAND = 50;
    private static final Pattern LINE = Pattern.compile("(?m)^probe (ok|warn|fail) (.+)$");

    private record Line(Severity severity, String text) {
        /** One step can have several warnings, so each is named for its words. */
        String part() {
            return Hashing.sha256()
                    .hashString(Finding.inGeneral(text), UTF_8)
                    .toString()
                    .substring(0, 6);
        }
    }

    /** What runs on an environment's instances. */
    record Inventory(List<Work> work, List<Service> services) {
        static final Inventory NONE = new Inventory(List.of(), List.of());
    }

    private final ProbeCommands commands;

    Probe(Aws aws) {
        commands = new ProbeCommands(aws);
    }

    List<Sent> send(Entry entry, Optional<String> document, List<String> able, Findings findings) {
        if (document.isEmpty() || able.isEmpty()) {
            findings.unknown(
                    Check.PROBE,
                    "not run, since it needs "
                            + (document.isEmpty() ? "the document to be as configured" : "an instance that is online"),
                    "fix the other findings first");
            return List.of();
        }
        Optional<String> logs = entry.scriptLogGroup();
        List<Sent> sent = new ArrayList<>();
        for (AutoScalingGroup group : entry.groups()) {
            List<String> instances =
                    Entry.inService(group).stream().filter(able::contains).toList();
            for (List<String> batch : Lists.partition(instances, MOST_INSTANCES_A_COMMAND)) {
                commands.send(
                                new Request(document.get(), group.autoScalingGroupName(), entry.hook(), batch, logs),
                                findings)
                        .ifPresent(sent::add);
            }
        }
        return sent;
    }

    /** Instances that say the same share a finding, a kind of work, or a service. */
    Inventory collect(List<Sent> sent, Findings findings) {
        ListMultimap<Line, String> said = LinkedListMultimap.create();
        ListMultimap<Work, String> found = LinkedListMultimap.create();
        ListMultimap<Service, String> services = LinkedListMultimap.create();
        for (Sent one : sent) {
            commands.answers(one, findings)
                    .forEach((instance, answer) -> findings.read(Check.PROBE, answer)
                            .ifPresent(result -> {
                                lines(result).forEach(line -> said.put(line, instance));
                                String output = result.map(GetCommandInvocationResponse::standardOutputContent)
                                        .orElse("");
                                Work.in(output).forEach(work -> found.put(work, instance));
                                Service.in(output).forEach(service -> services.put(service, instance));
                            }));
        }
        for (Line line : said.keySet()) {
            findings.add(
                    line.severity(),
                    Check.PROBE,
                    line.part(),
                    line.text() + " (" + Findings.some(said.get(line)) + ")",
                    Optional.empty());
        }
        return new Inventory(
                found.keySet().stream().map(work -> work.on(found.get(work))).toList(),
                services.keySet().stream()
                        .map(service -> service.on(services.get(service)))
                        .toList());
    }

    private static List<Line> lines(Optional<GetCommandInvocationResponse> result) {
        if (result.isEmpty()) {
            return List.of(new Line(
                    Severity.FAIL,
                    "no answer in " + Durations.format(ProbeCommands.PATIENCE)
                            + "; restart the SSM agent, or replace the instance"));
        }
        GetCommandInvocationResponse ended = result.get();
        String output = Strings.nullToEmpty(ended.standardOutputContent());
        List<Line> lines = LINE.matcher(output)
                .results()
                .map(line -> new Line(
                        switch (line.group(1)) {
                            case "ok" -> Severity.NOTE;
                            case "warn" -> Severity.WARN;
                            default -> Severity.FAIL;
                        },
                        line.group(2)))
                .collect(Collectors.toCollection(ArrayList::new));
        // A script that could not probe at all gives its reason with its outcome.
        OutcomeLine.endOf(output)
                .filter(end -> end.name().equals(ScriptExit.PROBE_FAILED.name())
                        && !end.detail().isEmpty())
                .ifPresent(end -> lines.add(new Line(Severity.FAIL, end.detail())));
        boolean passed = "Success".equals(ended.statusAsString()) && !lines.isEmpty();
        if (!passed && lines.stream().noneMatch(line -> line.severity() == Severity.FAIL)) {
            String error = Ascii.truncate(
                    Strings.nullToEmpty(ended.standardErrorContent()).strip(), 200, "...");
            lines.add(new Line(
                    Severity.FAIL,
                    "the script gave no verdict (" + ended.statusDetails() + ", exit code " + ended.responseCode()
                            + (error.isEmpty() ? "" : ": " + error)
                            + "); check the SSM agent's log, and that the instance has /bin/bash"));
        }
        return lines;
    }
}
