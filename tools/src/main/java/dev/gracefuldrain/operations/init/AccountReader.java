package dev.gracefuldrain.operations.init;

import com.google.common.base.Strings;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import dev.gracefuldrain.codegen.Layout;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Fleet;
import dev.gracefuldrain.operations.Parallel;
import dev.gracefuldrain.operations.UnsuitedPlatform;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.operations.aws.Beanstalk;
import dev.gracefuldrain.operations.aws.Ec2.Machine;
import dev.gracefuldrain.operations.aws.Failure;
import dev.gracefuldrain.operations.aws.Reading;
import dev.gracefuldrain.spec.GroupRef;
import dev.gracefuldrain.spec.Timing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.concurrent.ConcurrentSkipListSet;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;
import software.amazon.awssdk.services.autoscaling.model.LifecycleHook;

/** Decides for each group of an account whether a first stack file should have it. It only reads. */
public final class AccountReader {
    private static final String HOST_MANAGEMENT = "/ssm/managed-instance/default-ec2-instance-management-role";
    private static final String ECS_HOOK = "ecs-managed-draining-termination-hook";

    private final Aws aws;
    private final Layout layout;
    private final InstanceRoles roles;
    private final Beanstalk beanstalk;
    private final Set<String> warnings = new ConcurrentSkipListSet<>();
    private final ListMultimap<GroupRef, AutoScalingGroup> groups = MultimapBuilder.treeKeys(
                    Comparator.comparing((GroupRef ref) -> !ref.beanstalk()).thenComparing(GroupRef::name))
            .arrayListValues()
            .build();
    private final Optional<Map<String, Beanstalk.Description>> environments;
    private final Map<String, Machine> machines;

    private AccountReader(Aws aws, Layout layout) {
        this.aws = aws;
        this.layout = layout;
        roles = new InstanceRoles(aws);
        for (AutoScalingGroup group : aws.groups().require()) {
            groups.put(Fleet.owner(group), group);
        }
        beanstalk = aws.beanstalk();
        environments = beanstalk
                .environments()
                .orReport(failure -> warn("Beanstalk environments on Windows or ECS may be listed", failure));
        machines = aws.ec2()
                .machines(groups.values().stream()
                        .flatMap(group -> Entry.inService(group).stream())
                        .toList())
                .orReport(failure -> warn("Groups on Windows may be listed", failure))
                .orElse(Map.of());
    }

    /** The layout is that of the stack which the file is for. */
    public static Survey read(Aws aws, Layout layout, Parallel parallel) {
        AccountReader reader = new AccountReader(aws, layout);
        List<Candidate> candidates =
                new ArrayList<>(parallel.map("groups read", List.copyOf(reader.groups.keySet()), reader::examine));
        reader.environments.stream()
                .flatMap(all -> all.keySet().stream())
                .filter(name -> name.matches(GroupRef.BEANSTALK_NAME))
                .map(GroupRef::ofBeanstalk)
                .filter(ref -> !reader.groups.containsKey(ref))
                .forEach(ref -> candidates.add(Candidate.leftOut(ref, "has no Auto Scaling group now")));
        return new Survey(aws.account(), candidates, reader.whyNoPolicy(), List.copyOf(reader.warnings));
    }

    private Candidate examine(GroupRef ref) {
        List<AutoScalingGroup> all = groups.get(ref);
        List<String> permanent = ref.permanent(
                all.stream().map(AutoScalingGroup::autoScalingGroupName).toList());
        if (permanent.size() != 1) {
            return Candidate.leftOut(
                    ref, "has " + permanent.size() + " permanent groups, as during a rebuild: add it afterwards");
        }
        AutoScalingGroup group = all.stream()
                .filter(each -> permanent.contains(each.autoScalingGroupName()))
                .findFirst()
                .orElseThrow();
        // A group has a status only while it is being deleted.
        if (!Strings.isNullOrEmpty(group.status())) {
            return Candidate.leftOut(ref, "is being deleted");
        }
        List<Machine> own = Entry.inService(group).stream()
                .filter(machines::containsKey)
                .map(machines::get)
                .toList();
        Optional<Beanstalk.Description> environment =
                ref.beanstalkEnvironment().flatMap(name -> environments.map(known -> known.get(name)));
        return UnsuitedPlatform.of(group, environment, own)
                .map(UnsuitedPlatform::reason)
                .or(() -> otherHook(group))
                .map(reason -> Candidate.leftOut(ref, reason))
                .orElseGet(() -> withRole(ref, roles.of(group, own), environment.flatMap(this::timeout)));
    }

    /** A worker says itself how long a job may run. */
    private Optional<Duration> timeout(Beanstalk.Description environment) {
        Timing usual = Timing.of(Timing.DEFAULT_TIMEOUT, Optional.empty(), Duration.ZERO);
        return Optional.of(environment)
                .filter(Beanstalk.Description::worker)
                .flatMap(worker -> beanstalk
                        .options(worker)
                        .orReport(failure -> warn("A worker's timeout may be too short for its jobs", failure)))
                .map(options -> Beanstalk.longestJob(options.sqsd()))
                .filter(longest -> longest.compareTo(usual.timeout()) > 0)
                .map(usual::timeoutFor);
    }

    private Optional<String> otherHook(AutoScalingGroup group) {
        List<String> hooks = aws
                .hooks(group.autoScalingGroupName())
                .orReport(failure -> warn("Groups that another tool drains may be listed", failure))
                .orElse(List.of())
                .stream()
                .filter(hook -> Aws.TERMINATING.equals(hook.lifecycleTransition()))
                .map(LifecycleHook::lifecycleHookName)
                .sorted()
                .toList();
        if (hooks.stream().anyMatch(hook -> hook.startsWith(layout.hookPrefix()))) {
            warnings.add(Survey.deployedAlready(layout.stack()));
            return Optional.of("is drained by this stack already");
        }
        if (hooks.contains(ECS_HOOK)) {
            return Optional.of(UnsuitedPlatform.ECS.reason());
        }
        return hooks.stream()
                .findFirst()
                .map(
                        hook -> "has another tool's termination hook, " + hook
                                + ", and two drains would signal its work twice. docs/getting-started.md says how to move over");
    }

    private Candidate withRole(GroupRef ref, Reading<SortedSet<String>> found, Optional<Duration> timeout) {
        List<String> names = found.orReport(failure -> warn("Some instance roles are missing", failure))
                .map(List::copyOf)
                .orElse(List.of());
        if (names.size() == 1) {
            return new Candidate(ref, Optional.of(names.get(0)), timeout, Optional.empty(), List.of());
        }
        String note;
        if (found.failure().isPresent()) {
            note = "Its instance role could not be read. Name it in attachPolicyToRole.";
        } else if (names.isEmpty()) {
            note = "No instance role was found. Give its instances one, and name it in attachPolicyToRole.";
        } else {
            note = "Its instances have several roles (" + String.join(", ", names)
                    + "). Name the one that stays in attachPolicyToRole.";
        }
        return new Candidate(ref, Optional.empty(), timeout, Optional.empty(), List.of(note));
    }

    /** The setting names a role while Default Host Management is on. Otherwise it is $None. */
    private Optional<String> whyNoPolicy() {
        Reading<Boolean> inUse = Reading.of(
                        "ssm:GetServiceSetting",
                        () -> Reading.required(
                                "ServiceSetting",
                                aws.ssm()
                                        .getServiceSetting(request -> request.settingId(
                                                aws.account().arn("ssm", "servicesetting" + HOST_MANAGEMENT)))
                                        .serviceSetting()))
                .map(setting -> !Strings.nullToEmpty(setting.settingValue()).matches("|\\$None"));
        return inUse.failure()
                .map(failure -> "this account may use Default Host Management (" + failure.problem() + ")")
                .or(() -> inUse.known().filter(on -> on).map(on -> "this account uses Default Host Management"));
    }

    /** AWS's own words can name the group, so they are left out to keep to one warning for each call. */
    private void warn(String consequence, Failure failure) {
        warnings.add(
                consequence + ", since " + (failure.denied() ? failure.problem() : failure.action() + " failed") + ".");
    }
}
