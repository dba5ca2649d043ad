package dev.gracefuldrain.operations.doctor;

import dev.gracefuldrain.config.Check;
import dev.gracefuldrain.contract.CommandMode;
import dev.gracefuldrain.contract.CommandParameters;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.operations.aws.Pause;
import dev.gracefuldrain.operations.aws.Reading;
import dev.gracefuldrain.operations.aws.RunCommands;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.ssm.model.GetCommandInvocationResponse;
import software.amazon.awssdk.services.ssm.model.SendCommandRequest;

/** Sends probes through Run Command, and waits for their ends. */
record ProbeCommands(Aws aws) {
    private static final int DELIVERY_SECONDS = 60;
    static final Duration PATIENCE = Duration.ofMinutes(2);

    /** A probe that has taken longer is sent again with no logs. */
    private static final Duration USUAL_TIME = Duration.ofSeconds(15);

    /** The agent reports a command only once it has shipped the output, which takes it a few seconds. */
    private static final Duration UPLOAD_TIME = Duration.ofSeconds(10);

    /** What to run where. The log group is where the agent is to ship the output, as it is for a drain. */
    record Request(String document, String group, String hook, List<String> instances, Optional<String> logGroup) {
        Request withoutLogs(List<String> some) {
            return new Request(document, group, hook, some, Optional.empty());
        }
    }

    record Sent(Request request, String command, Instant at) {}

    Optional<Sent> send(Request request, Findings findings) {
        SendCommandRequest.Builder command = SendCommandRequest.builder()
                .documentName(request.document())
                .instanceIds(request.instances())
                .parameters(CommandParameters.of(request.group(), request.hook(), CommandMode.PROBE, Optional.empty()))
                .timeoutSeconds(DELIVERY_SECONDS)
                .comment("graceful-drain probe");
        Reading<String> id = aws.commands().send(command, request.logGroup());
        return findings.read(Check.PROBE, id).map(known -> new Sent(request, known, Instant.now()));
    }

    /**
     * An agent that cannot reach CloudWatch Logs tries for minutes before it starts a script, and SSM shows no sign of
     * that. So instances that are slow get the probe again with no logs. Where that one overtakes, the logs are the cause.
     */
    Map<String, Reading<Optional<GetCommandInvocationResponse>>> answers(Sent first, Findings findings) {
        List<String> instances = first.request().instances();
        if (first.request().logGroup().isEmpty()) {
            return await(first, instances, first.at().plus(PATIENCE));
        }
        var answers = await(first, instances, first.at().plus(USUAL_TIME));
        List<String> slow =
                instances.stream().filter(id -> isSilent(answers.get(id))).toList();
        if (slow.isEmpty()) {
            return answers;
        }
        Optional<Sent> second = send(first.request().withoutLogs(slow), findings);
        if (second.isEmpty()) {
            answers.putAll(await(first, slow, first.at().plus(PATIENCE)));
            return answers;
        }
        var unlogged = await(second.get(), slow, second.get().at().plus(PATIENCE));
        answers.putAll(await(first, slow, Instant.now().plus(UPLOAD_TIME)));
        List<String> stalled = new ArrayList<>();
        unlogged.forEach((id, answer) -> {
            if (isSilent(answers.get(id))) {
                answers.put(id, answer);
                answer.known().flatMap(ended -> ended).ifPresent(ended -> stalled.add(id));
            }
        });
        if (!stalled.isEmpty()) {
            findings.fail(
                    Check.PROBE,
                    "the SSM agent cannot reach CloudWatch Logs, and tries for 6 minutes before it starts a script,"
                            + " so each drain starts that late and a spot drain never does (" + Findings.some(stalled)
                            + ")",
                    "give the subnet a route to it, such as the VPC endpoint com.amazonaws."
                            + aws.account().region() + ".logs; or set scriptLogs: false");
        }
        return answers;
    }

    /** An answer is empty where the command has not ended by the limit. */
    private Map<String, Reading<Optional<GetCommandInvocationResponse>>> await(
            Sent sent, List<String> instances, Instant limit) {
        Map<String, Reading<Optional<GetCommandInvocationResponse>>> answers = new LinkedHashMap<>();
        instances.forEach(instance -> answers.put(instance, await(sent.command(), instance, limit)));
        return answers;
    }

    private Reading<Optional<GetCommandInvocationResponse>> await(String command, String instance, Instant limit) {
        for (long pause = 200; ; pause = Math.min(pause * 2, 3000)) {
            Reading<Optional<GetCommandInvocationResponse>> ended =
                    aws.commands().invocation(command, instance).map(found -> found.filter(RunCommands::hasEnded));
            if (!isSilent(ended) || Instant.now().isAfter(limit)) {
                return ended;
            }
            Pause.of(Duration.ofMillis(pause));
        }
    }

    private static boolean isSilent(@Nullable Reading<Optional<GetCommandInvocationResponse>> answer) {
        return answer != null && answer.known().filter(Optional::isEmpty).isPresent();
    }
}
