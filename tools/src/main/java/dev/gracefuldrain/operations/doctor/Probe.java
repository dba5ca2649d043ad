package dev.gracefuldrain.operations.doctor;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.operations.aws.Pause;
import dev.gracefuldrain.operations.aws.Reading;
import dev.gracefuldrain.operations.aws.RunCommands;
import dev.gracefuldrain.spec.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;
import software.amazon.awssdk.services.ssm.model.GetCommandInvocationResponse;

/** Runs the deployed document on instances in the mode that signals nothing, and reads what it found. */
final class Probe {
    private static final int MOST_INSTANCES_A_COMMAND = 50;
    private static final int DELIVERY_SECONDS = 60;
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final Pattern LINE = Pattern.compile("(?m)^probe (ok|warn|fail) (.+)$");

    /** As the document's own pattern: SSM would expand braces, and a line break would end the value. */
    private static final Pattern NOT_PLAIN = Pattern.compile("[\\p{Cc}\\u2028\\u2029]|\\{\\{");

    record Sent(String command, String instance, Instant at) {}

    private record Line(Severity severity, String text) {}

    private final Aws aws;
    private final RunCommands commands;

    Probe(Aws aws) {
        this.aws = aws;
        commands = new RunCommands(aws);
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
        List<Sent> sent = new ArrayList<>();
        for (AutoScalingGroup group : entry.groups()) {
            List<String> instances =
                    Entry.inService(group).stream().filter(able::contains).toList();
            for (List<String> batch : Lists.partition(instances, MOST_INSTANCES_A_COMMAND)) {
                findings.read(
                                Check.PROBE,
                                Reading.of(
                                        "ssm:SendCommand",
                                        () -> aws.ssm()
                                                .sendCommand(request -> request.documentName(document.get())
                                                        .instanceIds(batch)
                                                        .parameters(
                                                                parameters(group.autoScalingGroupName(), entry.hook()))
                                                        .timeoutSeconds(DELIVERY_SECONDS)
                                                        .comment("graceful-drain probe"))
                                                .command()
                                                .commandId()))
                        .ifPresent(id -> batch.forEach(instance -> sent.add(new Sent(id, instance, Instant.now()))));
            }
        }
        return sent;
    }

    /** Instances that say the same share a finding. */
    void collect(List<Sent> sent, Findings findings) {
        Map<Line, List<String>> said = new LinkedHashMap<>();
        for (Sent one : sent) {
            findings.read(Check.PROBE, await(one)).stream()
                    .flatMap(result -> lines(result).stream())
                    .forEach(line -> said.computeIfAbsent(line, first -> new ArrayList<>())
                            .add(one.instance()));
        }
        said.forEach((line, instances) ->
                findings.add(line.severity(), Check.PROBE, line.text() + " (" + Findings.some(instances) + ")"));
    }

    private Reading<Optional<GetCommandInvocationResponse>> await(Sent sent) {
        for (long pause = 200; ; pause = Math.min(pause * 2, 3000)) {
            Reading<Optional<GetCommandInvocationResponse>> ended = commands.invocation(sent.command(), sent.instance())
                    .map(found -> found.filter(invocation -> RunCommands.hasEnded(invocation.statusAsString())));
            if (ended.known().map(Optional::isPresent).orElse(true)
                    || Instant.now().isAfter(sent.at().plus(PATIENCE))) {
                return ended;
            }
            Pause.of(Duration.ofMillis(pause));
        }
    }

    private static List<Line> lines(Optional<GetCommandInvocationResponse> result) {
        if (result.isEmpty()) {
            return List.of(new Line(
                    Severity.FAIL,
                    "no answer in " + Durations.format(PATIENCE) + "; restart the SSM agent, or replace the instance"));
        }
        GetCommandInvocationResponse ended = result.get();
        List<Line> lines = LINE.matcher(Strings.nullToEmpty(ended.standardOutputContent()))
                .results()
                .map(line -> new Line(
                        switch (line.group(1)) {
                            case "ok" -> Severity.NOTE;
                            case "warn" -> Severity.WARN;
                            default -> Severity.FAIL;
                        },
                        line.group(2)))
                .collect(Collectors.toCollection(ArrayList::new));
        boolean passed = "Success".equals(ended.statusAsString()) && !lines.isEmpty();
        if (!passed && lines.stream().noneMatch(line -> line.severity() == Severity.FAIL)) {
            String error = Ascii.truncate(
                    Strings.nullToEmpty(ended.standardErrorContent()).strip(), 200, "...");
            lines.add(new Line(
                    Severity.FAIL,
                    "the script gave no verdict (" + ended.statusDetails() + ", exit code " + ended.responseCode()
                            + (error.isEmpty() ? "" : ": " + error)
                            + "); check the SSM agent's log, and that the instance has bash 4.2"));
        }
        return lines;
    }

    private static Map<String, List<String>> parameters(String group, String hook) {
        Map<String, List<String>> parameters =
                new HashMap<>(Map.of("HookName", List.of(hook), "Mode", List.of("probe")));
        boolean plain = !NOT_PLAIN.matcher(group).find();
        parameters.put("GroupName", List.of(plain ? group : "-"));
        if (!plain) {
            parameters.put("GroupNameBase64", List.of(Base64.getEncoder().encodeToString(group.getBytes(UTF_8))));
        }
        return parameters;
    }
}
