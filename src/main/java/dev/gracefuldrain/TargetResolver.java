package dev.gracefuldrain;

import com.google.common.collect.Maps;
import com.pulumi.core.Output;
import com.pulumi.deployment.Deployment;
import com.pulumi.exceptions.RunException;
import dev.gracefuldrain.codegen.DrainDocument;
import dev.gracefuldrain.codegen.QuietDocument;
import dev.gracefuldrain.spec.AlarmTags;
import dev.gracefuldrain.spec.AwsValues;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.GroupRef;
import dev.gracefuldrain.spec.InvalidValueException;
import dev.gracefuldrain.spec.Mode;
import dev.gracefuldrain.spec.OnMissing;
import dev.gracefuldrain.spec.Text;
import dev.gracefuldrain.spec.Timing;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Finds each environment's group before anything is created, and reports all that are wrong together. */
final class TargetResolver {

    private final ResourceContext context;
    private final Map<GroupRef, List<String>> groups;
    private final Map<Map.Entry<DrainSpec, Integer>, String> documents = new HashMap<>();
    private final Map<String, String> keyByGroup = new HashMap<>();
    private final Map<String, String> keyByHook = new HashMap<>();
    private final Map<String, Boolean> alarmTagIsSet = new TreeMap<>();
    private final List<String> problems = new ArrayList<>();
    private final List<String> skipped = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();

    /** The environments to deploy, by id: not those that are off, or missing and to be skipped. */
    record Result(List<ResolvedEnvironment> resolved, List<String> skipped, List<String> warnings) {}

    private TargetResolver(ResourceContext context, Collection<GracefulDrainArgs> wanted) {
        this.context = context;
        groups = context.directory()
                .findAll(wanted.stream()
                        .filter(args -> args.target instanceof Target.Named)
                        .map(args -> ((Target.Named) args.target).ref)
                        .distinct()
                        .toList());
    }

    static Result resolve(ResourceContext context, Map<String, GracefulDrainArgs> environments) {
        Map<String, GracefulDrainArgs> wanted = Maps.filterValues(environments, args -> args.mode != Mode.OFF);
        TargetResolver resolver = new TargetResolver(context, wanted.values());
        AwaitedInputs inputs = new AwaitedInputs(wanted.values());
        List<ResolvedEnvironment> resolved = new ArrayList<>();
        wanted.forEach((key, args) -> {
            try {
                resolver.resolve(key, inputs.fillIn(args)).ifPresent(resolved::add);
            } catch (InvalidValueException e) {
                resolver.problems.add(key + ": " + e.getMessage());
            }
        });
        if (!resolver.problems.isEmpty()) {
            throw new RunException(String.join("\n", resolver.problems));
        }
        resolver.alarmTagIsSet.forEach((tag, set) -> {
            if (!set) {
                resolver.warnings.add("alarmTags: no environment has a value for the tag " + tag
                        + ", so a filter on it matches no alert. Add it under tags, or correct the name");
            }
        });
        resolved.sort(Comparator.comparing(ResolvedEnvironment::id));
        return new Result(List.copyOf(resolved), List.copyOf(resolver.skipped), List.copyOf(resolver.warnings));
    }

    private Optional<ResolvedEnvironment> resolve(String key, GracefulDrainArgs args) {
        String id = args.renamedFrom.orElse(key);
        claim(
                keyByHook,
                context.layout().hook(id),
                key,
                "would have the same resources: change a key, or its renamedFrom");
        Set<String> attributes = AlarmTags.attributes(args.alarmTags, AwsValues.tags(context.tagsWith(args.tags)))
                .keySet();
        args.alarmTags.forEach(tag -> alarmTagIsSet.merge(tag, attributes.contains(tag), Boolean::logicalOr));
        if (args.spec.timing().heartbeatTimeout().compareTo(Timing.SHORTEST_BACKSTOPPED_HEARTBEAT) < 0) {
            warnings.add(key + ": with a heartbeatTimeout under 3m, the sweep cannot hold an instance"
                    + " whose own heartbeats fail. Raise it, or remove it");
        }
        Optional<String> quiet = args.allowQuiet
                ? Optional.of(QuietDocument.of(args.spec, context.layout().quietLibraryDocument()))
                : Optional.empty();
        if (args.target instanceof Target.Pending pending) {
            Output<GroupRef> ref = pending.name.applyValue(name -> new GroupRef(name, pending.beanstalk));
            GroupRef longest = new GroupRef("x".repeat(pending.beanstalk ? 40 : 255), pending.beanstalk);
            String document = document(key, args.spec, "x".repeat(255), id);
            Output<String> group = pending.beanstalk ? ref.apply(known -> findLater(key, args, known)) : pending.name;
            return Optional.of(new ResolvedEnvironment(key, id, args, ref, longest, group, document, quiet));
        }
        GroupRef ref = args.target instanceof Target.Named named
                ? named.ref
                : GroupRef.ofGroup(context.layout().newGroup(id));
        List<String> found = groups.getOrDefault(ref, List.of(ref.name()));
        if (found.isEmpty() && args.onMissing == OnMissing.SKIP) {
            skipped.add(key);
            warnings.add(key + ": skipped, since " + missing(args, ref));
            return Optional.empty();
        }
        if (found.size() != 1) {
            problems.add(notOne(key, args, ref, found));
            return Optional.empty();
        }
        String document = document(key, args.spec, found.get(0), id);
        claim(keyByGroup, found.get(0), key, "name the same group, and would drain it twice: remove one of them");
        return Optional.of(
                new ResolvedEnvironment(key, id, args, Output.of(ref), ref, Output.of(found.get(0)), document, quiet));
    }

    private String document(String key, DrainSpec spec, String group, String id) {
        int parameterBytes =
                DrainDocument.parameterBytes(group, context.layout().hook(id));
        String document = documents.computeIfAbsent(
                Map.entry(spec, parameterBytes), unused -> DrainDocument.of(spec, parameterBytes));
        if (!DrainDocument.hasProbe(document)) {
            warnings.add(key + ": its lines and names leave no room in the SSM document for the probe. It drains as"
                    + " usual, but doctor --probe will fail: move long command and after lines into a script");
        }
        return document;
    }

    /** An environment that the program makes has a name at preview, but no group until the update. */
    private Output<String> findLater(String key, GracefulDrainArgs args, GroupRef ref) {
        boolean preview = Deployment.getInstance().isDryRun();
        return Output.of(context.directory().find(ref).thenApply(found -> {
            if (found.isEmpty() && preview) {
                return "not-created-yet";
            }
            if (found.size() != 1) {
                throw new RunException(notOne(key, args, ref, found));
            }
            return found.get(0);
        }));
    }

    private void claim(Map<String, String> owners, String thing, String key, String complaint) {
        String first = owners.putIfAbsent(thing, key);
        if (first != null) {
            problems.add(first + " and " + key + " " + complaint);
        }
    }

    private String notOne(String key, GracefulDrainArgs args, GroupRef ref, List<String> found) {
        return found.isEmpty()
                ? key + ": " + missing(args, ref) + ". Check the name and the region, or set onMissing: skip"
                : key + ": " + found.size() + " groups carry the tag of " + describe(args, ref) + " ("
                        + String.join(", ", found)
                        + "). Wait for a rebuild to end, or remove the tag from the stray one";
    }

    private String missing(GracefulDrainArgs args, GroupRef ref) {
        return describe(args, ref) + " was not found in " + context.account().region() + " of account "
                + context.account().id();
    }

    private static String describe(GracefulDrainArgs args, GroupRef ref) {
        return ref.kind() + " " + (args.secret ? "[secret]" : Text.show(ref.name()));
    }
}
