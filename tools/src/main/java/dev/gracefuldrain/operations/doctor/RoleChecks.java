package dev.gracefuldrain.operations.doctor;

import com.google.common.base.Ascii;
import dev.gracefuldrain.codegen.Account;
import dev.gracefuldrain.codegen.Policies;
import dev.gracefuldrain.config.Check;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Fleet;
import dev.gracefuldrain.operations.Once;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.operations.aws.Ec2.Machine;
import dev.gracefuldrain.operations.aws.Reading;
import dev.gracefuldrain.operations.doctor.Simulator.Question;
import dev.gracefuldrain.spec.Durations;
import dev.gracefuldrain.spec.GroupRef;
import dev.gracefuldrain.spec.Text;
import dev.gracefuldrain.spec.Timing;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;
import software.amazon.awssdk.services.iam.model.Role;

/** What the instances' role and the dispatcher's role may do. */
final class RoleChecks {
    private static final String BOUNDARY =
            "if it stays, look at the role's permissions boundary and the organization's policies";

    private final Account account;
    private final Simulator simulator;
    private final Reading<Map<String, Machine>> machines;
    private final Once<String, Reading<List<String>>> profileRoles;
    private final Once<String, Reading<Optional<String>>> namedRoles;
    private final Once<String, Reading<Optional<String>>> keysOfLogGroups;

    RoleChecks(Fleet fleet, Reading<Map<String, Machine>> machines) {
        Aws aws = fleet.aws();
        account = aws.account();
        simulator = new Simulator(aws);
        this.machines = machines;
        keysOfLogGroups = new Once<>(name -> aws.logGroups(name)
                .map(groups -> groups.stream()
                        .filter(group -> group.logGroupName().equals(name))
                        .flatMap(group -> Stream.ofNullable(group.kmsKeyId()))
                        .findFirst()));
        profileRoles = new Once<>(profile -> aws.rolesOfProfile(profile)
                .map(roles -> roles.stream().map(Role::arn).toList()));
        namedRoles = new Once<>(name -> Reading.unless(
                "NoSuchEntity",
                "iam:GetRole",
                () -> Reading.required(
                                "Role",
                                aws.iam()
                                        .getRole(request -> request.roleName(name))
                                        .role())
                        .arn()));
    }

    /** An agent that is online has its rights from somewhere, whatever the role says. */
    void checkInstances(Entry entry, boolean agentsOnline, Findings findings) {
        for (String role : instanceRoles(entry, findings)) {
            String fix = instanceFix(entry, role.substring(role.lastIndexOf('/') + 1));
            simulator
                    .denied(Check.INSTANCE_ROLE, findings, new Question(role, Policies.AGENT_ACTIONS, "*"))
                    .ifPresent(denied -> {
                        if (agentsOnline) {
                            findings.add(
                                    Severity.NOTE,
                                    Check.INSTANCE_ROLE,
                                    denied
                                            + " on every resource, yet the agents are online, as with Default Host Management");
                        } else {
                            findings.fail(Check.INSTANCE_ROLE, denied + ", which the SSM agent needs", fix);
                        }
                    });
            for (AutoScalingGroup group : entry.groups()) {
                simulator
                        .denied(Check.INSTANCE_ROLE, findings, onGroup(role, Policies.LIFECYCLE_ACTIONS, group))
                        .ifPresent(denied -> cannotHeartbeat(entry, denied, fix, findings));
            }
            if (!entry.scriptLogs()) {
                continue;
            }
            checkKey(entry, Check.INSTANCE_ROLE, role, fix, findings);
            String logs = account.arn("logs", "log-group:" + entry.layout().scriptLogGroup() + ":log-stream:drain");
            simulator
                    .denied(
                            Check.INSTANCE_ROLE,
                            findings,
                            new Question(role, List.of("logs:CreateLogStream", "logs:PutLogEvents"), logs))
                    .ifPresent(denied -> findings.warn(
                            Check.INSTANCE_ROLE, "logs", denied + ", so the script's output is not kept", fix));
        }
    }

    void checkDispatcher(Entry entry, String role, List<String> documents, Findings findings) {
        List<String> send = List.of("ssm:SendCommand");
        List<String> onGroups = new ArrayList<>(Policies.LIFECYCLE_ACTIONS);
        if (entry.ref().beanstalk()) {
            onGroups.add("autoscaling:PutLifecycleHook");
        }
        List<Question> questions = new ArrayList<>(List.of(new Question(role, Policies.READ_ACTIONS, "*")));
        entry.groups().forEach(group -> questions.add(onGroup(role, onGroups, group)));
        documents.forEach(name -> questions.add(new Question(role, send, account.arn("ssm", "document/" + name))));
        for (Question question : questions) {
            simulator
                    .denied(Check.DISPATCHER_ROLE, findings, question)
                    .ifPresent(denied -> findings.fail(
                            Check.DISPATCHER_ROLE,
                            denied + " on " + question.resource(),
                            Findings.PULUMI_REFRESH + "; " + BOUNDARY));
        }
        checkKey(entry, Check.DISPATCHER_ROLE, role, Findings.PULUMI_REFRESH + "; " + BOUNDARY, findings);
        // The policy tests a tag, so one instance is checked for each value of it.
        String tag = entry.ref().beanstalk() ? GroupRef.BEANSTALK_TAG : "aws:autoscaling:groupName";
        Map<Optional<String>, List<Machine>> alike = machines(entry, Check.DISPATCHER_ROLE, findings).stream()
                .collect(Collectors.groupingBy(
                        machine -> Optional.ofNullable(machine.tags().get(tag)),
                        LinkedHashMap::new,
                        Collectors.toList()));
        alike.forEach((value, same) -> simulator
                .denied(
                        Check.DISPATCHER_ROLE,
                        findings,
                        new Question(
                                role,
                                send,
                                account.arn("ec2", "instance/" + same.get(0).id()),
                                same.get(0).tags()))
                .ifPresent(denied -> findings.fail(
                        Check.DISPATCHER_ROLE,
                        denied + " on "
                                + Findings.some(same.stream().map(Machine::id).toList()),
                        value.equals(Optional.of(entry.ref().name()))
                                ? Findings.PULUMI_REFRESH + "; " + BOUNDARY
                                : "give those instances the tag " + tag + " = "
                                        + Text.show(entry.ref().name()) + ", or replace them")));
    }

    /** One key encrypts all of a stack's logs, and the log group shows it even where the config is secret. */
    private void checkKey(Entry entry, Check check, String role, String fix, Findings findings) {
        findings.read(check, keysOfLogGroups.get(entry.layout().scriptLogGroup()))
                .flatMap(key -> key)
                .flatMap(key -> simulator.denied(
                        check,
                        findings,
                        new Question(
                                role,
                                Policies.KEY_ACTIONS.stream()
                                        .flatMap(RoleChecks::spelledOut)
                                        .toList(),
                                key,
                                Map.of(),
                                Map.of(Policies.VIA_SERVICE, Policies.serviceInKms("logs", account)))))
                .ifPresent(denied ->
                        findings.warn(check, "kmsKey", denied + " on the logs' KMS key, so its log is not kept", fix));
    }

    /** The simulator takes no wildcard. */
    private static Stream<String> spelledOut(String action) {
        return switch (action) {
            case "kms:ReEncrypt*" -> Stream.of("kms:ReEncryptFrom", "kms:ReEncryptTo");
            case "kms:Describe*" -> Stream.of("kms:DescribeKey");
            default -> Stream.of(action.replace("*", ""));
        };
    }

    private static void cannotHeartbeat(Entry entry, String denied, String fix, Findings findings) {
        if (entry.spec().timing().heartbeatTimeout().compareTo(Timing.SHORTEST_BACKSTOPPED_HEARTBEAT) < 0) {
            findings.fail(
                    Check.INSTANCE_ROLE,
                    denied + ", and heartbeatTimeout is too short for the dispatcher to do it instead",
                    "raise heartbeatTimeout to " + Durations.format(Timing.SHORTEST_BACKSTOPPED_HEARTBEAT) + "; or "
                            + fix);
        } else {
            findings.warn(
                    Check.INSTANCE_ROLE,
                    "heartbeats",
                    denied + ", so each drain depends on instance metadata and the dispatcher",
                    fix);
        }
    }

    /** The roles that its instances really have. With no instance, the one that the config names. */
    private Set<String> instanceRoles(Entry entry, Findings findings) {
        Set<String> roles = new TreeSet<>();
        if (entry.inService().isEmpty()) {
            entry.environment()
                    .settings()
                    .role()
                    .ifPresent(name -> findings.read(Check.INSTANCE_ROLE, namedRoles.get(name))
                            .ifPresent(arn -> arn.ifPresentOrElse(
                                    roles::add,
                                    () -> findings.fail(
                                            Check.INSTANCE_ROLE,
                                            "role " + name + " does not exist",
                                            "correct attachPolicyToRole"))));
        }
        List<String> without = new ArrayList<>();
        for (Machine machine : machines(entry, Check.INSTANCE_ROLE, findings)) {
            findings.read(
                            Check.INSTANCE_ROLE,
                            machine.profile().map(profileRoles::get).orElse(new Reading.Known<>(List.of())))
                    .ifPresent(found -> {
                        roles.addAll(found);
                        if (found.isEmpty()) {
                            without.add(machine.id());
                        }
                    });
        }
        if (!without.isEmpty()) {
            cannotHeartbeat(
                    entry,
                    "there is no role on " + Findings.some(without),
                    "give the launch template an instance profile, and name its role in attachPolicyToRole",
                    findings);
        }
        return roles;
    }

    private List<Machine> machines(Entry entry, Check check, Findings findings) {
        Optional<Map<String, Machine>> known =
                entry.inService().isEmpty() ? Optional.empty() : findings.read(check, machines);
        List<String> unlisted = entry.inService().stream()
                .filter(id -> known.filter(all -> !all.containsKey(id)).isPresent())
                .toList();
        if (!unlisted.isEmpty()) {
            findings.unknown(check, "EC2 does not list " + Findings.some(unlisted), "try again");
        }
        return known.stream()
                .flatMap(all ->
                        entry.inService().stream().filter(all::containsKey).map(all::get))
                .toList();
    }

    private static String instanceFix(Entry entry, String role) {
        Optional<String> configured = entry.environment().settings().role();
        if (configured.filter(name -> Ascii.equalsIgnoreCase(name, role)).isPresent()) {
            return Findings.PULUMI_REFRESH + "; " + BOUNDARY;
        }
        return "set attachPolicyToRole: " + role
                + configured.map(other -> " (it is " + other + " now)").orElse("") + " and " + Findings.PULUMI_UP;
    }

    private static Question onGroup(String role, List<String> actions, AutoScalingGroup group) {
        return new Question(role, actions, group.autoScalingGroupARN(), Fleet.tags(group));
    }
}
