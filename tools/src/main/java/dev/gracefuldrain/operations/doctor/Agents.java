package dev.gracefuldrain.operations.doctor;

import com.google.common.collect.Lists;
import dev.gracefuldrain.config.Check;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Parallel;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.operations.aws.Reading;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import software.amazon.awssdk.services.ssm.model.InstanceInformation;
import software.amazon.awssdk.services.ssm.model.InstanceInformationStringFilter;

/** Whether each instance in service can run the drain: its SSM agent is online, on Linux. */
final class Agents {
    private static final int PAGE = 50;
    private static final String CAUSES =
            "check that the SSM agent runs, that the instance's role has the instance policy,"
                    + " and that the subnet can reach the ssm, ssmmessages and ec2messages endpoints";
    private static final String FIRST_HOUR =
            "if the role was only just given the instance policy, the agent can take up to an hour to try again:"
                    + " wait, or run `sudo systemctl restart amazon-ssm-agent` on the instance. Otherwise ";

    private final Map<String, Reading<Optional<InstanceInformation>>> byInstance = new HashMap<>();

    Agents(Aws aws, Parallel parallel, List<String> instances) {
        parallel.byItem("batches of instances", Lists.partition(instances, PAGE), batch -> describe(aws, batch))
                .forEach((batch, answer) -> batch.forEach(
                        id -> byInstance.put(id, answer.map(found -> Optional.ofNullable(found.get(id))))));
    }

    /** Returns the instances that are known to be able to run the drain. */
    List<String> check(Entry entry, Findings findings) {
        if (entry.inService().isEmpty()) {
            findings.add(
                    Severity.UNKNOWN,
                    Check.INSTANCES,
                    "none",
                    "no instance is in service, so there is no agent to check",
                    Optional.of("run this again when there is one"));
        }
        List<String> able = new ArrayList<>();
        Map<Map.Entry<String, String>, List<String>> unable = new LinkedHashMap<>();
        for (String id : entry.inService()) {
            findings.read(Check.INSTANCES, Objects.requireNonNull(byInstance.get(id)))
                    .ifPresent(agent -> problem(entry, agent)
                            .map(problem -> unable.computeIfAbsent(problem, first -> new ArrayList<>()))
                            .orElse(able)
                            .add(id));
        }
        unable.forEach((problem, ids) ->
                findings.fail(Check.INSTANCES, problem.getKey() + ": " + Findings.some(ids), problem.getValue()));
        return able;
    }

    /** The problem and its fix. */
    private static Optional<Map.Entry<String, String>> problem(Entry entry, Optional<InstanceInformation> agent) {
        if (agent.isEmpty()) {
            String meanwhile = entry.enforced()
                    ? ". Until then each scale-in stalls and ends as unreachable, which mode: observe avoids"
                    : "";
            return Optional.of(Map.entry("not registered with Systems Manager", FIRST_HOUR + CAUSES + meanwhile));
        }
        String platform = agent.get().platformTypeAsString();
        String ping = agent.get().pingStatusAsString();
        if (platform != null && !platform.equals("Linux")) {
            return Optional.of(Map.entry(
                    "runs " + platform + ", and the drain script needs Linux", PlatformCheck.exclusion(entry)));
        }
        return "Online".equals(ping) ? Optional.empty() : Optional.of(Map.entry("the SSM agent is " + ping, CAUSES));
    }

    private static Reading<Map<String, InstanceInformation>> describe(Aws aws, List<String> ids) {
        InstanceInformationStringFilter filter = InstanceInformationStringFilter.builder()
                .key("InstanceIds")
                .values(ids)
                .build();
        return Reading.of(
                "ssm:DescribeInstanceInformation",
                () -> aws
                        .ssm()
                        .describeInstanceInformationPaginator(
                                request -> request.filters(filter).maxResults(PAGE))
                        .instanceInformationList()
                        .stream()
                        .collect(Collectors.toMap(
                                InstanceInformation::instanceId, agent -> agent, (first, later) -> first)));
    }
}
