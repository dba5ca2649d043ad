package dev.gracefuldrain;

import com.google.common.collect.Sets;
import com.pulumi.core.Output;
import com.pulumi.exceptions.RunException;
import dev.gracefuldrain.codegen.RoleRights;
import dev.gracefuldrain.spec.Quotas;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Refuses at preview a fleet that AWS would refuse halfway through the update. */
final class QuotaCheck {
    /** The managed policies that Beanstalk's usual instance role has already. */
    private static final int POLICIES_OF_OTHERS = 3;

    /** As long as a topic's ARN can be, since the real one may not be known yet. */
    private static final String LONGEST_TOPIC = "x".repeat(310);

    private final List<String> problems = new ArrayList<>();

    private QuotaCheck() {}

    static void check(ResourceContext context, List<ResolvedEnvironment> fleet, Quotas quotas) {
        QuotaCheck check = new QuotaCheck();
        boolean shared = context.layout().shared();
        String share = "Set dispatcher: shared";
        String split = "Split the fleet into several stacks";
        long mayQuiet = fleet.stream().filter(e -> e.args().allowQuiet).count();
        // Each has a quiet document, and they share the one with the library.
        long quietDocuments = mayQuiet + Math.min(mayQuiet, 1);
        int drainLibraries = fleet.stream().anyMatch(ResolvedEnvironment::needsLibrary) ? 1 : 0;
        check.fits(shared ? 1 : fleet.size(), "EventBridge rules", quotas.rules(), share, "rules");
        check.fits(
                fleet.stream()
                                .map(e -> e.documentName(context.layout()))
                                .distinct()
                                .count()
                        + quietDocuments
                        + drainLibraries,
                "SSM documents",
                quotas.documents(),
                (shared ? "Give more environments the same steps and time limits, so that they share one" : share)
                        + (quietDocuments > 0 ? ", or set allowQuiet on fewer" : ""),
                "documents");
        check.fits(
                fleet.stream()
                        .filter(e -> e.args().target instanceof Target.Created)
                        .count(),
                "new Auto Scaling groups",
                quotas.groups(),
                "Use more regions or accounts",
                "groups");
        InstancePolicies.byRole(fleet)
                .forEach((role, members) -> check.fits(
                        InstancePolicies.split(context, members).size() - 1L + POLICIES_OF_OTHERS,
                        "managed policies on role " + role + ", counting Beanstalk's own " + POLICIES_OF_OTHERS,
                        quotas.policiesPerRole(),
                        "Spread the environments over more instance roles",
                        "policiesPerRole"));
        if (shared) {
            if (dispatcherRights(context, fleet).inlinePolicy(List.of()).length() > RoleRights.INLINE_LIMIT) {
                check.problems.add(
                        "The environments have more alarm topics than the shared dispatcher's policy can name."
                                + " Let teams share a topic and filter it by alarmTags, or split the fleet into several stacks");
            }
            check.fits(
                    dispatcherSplit(context, fleet).size() - 1L,
                    "managed policies on the shared dispatcher's role",
                    quotas.policiesPerRole(),
                    split,
                    "policiesPerRole");
        }
        if (!check.problems.isEmpty()) {
            throw new RunException(String.join("\n", check.problems));
        }
    }

    /** A dispatcher's role is ours alone, so its inline policy may take all the room. */
    static List<List<ResolvedEnvironment>> dispatcherSplit(ResourceContext context, List<ResolvedEnvironment> served) {
        return dispatcherRights(context, served).split(served, ResolvedEnvironment::roomiest, RoleRights.INLINE_LIMIT);
    }

    private static RoleRights dispatcherRights(ResourceContext context, List<ResolvedEnvironment> served) {
        Set<Output<String>> outputs = Sets.newIdentityHashSet();
        Set<String> texts = new HashSet<>();
        served.stream()
                .flatMap(e -> e.args().alarmTopic.stream())
                .forEach(topic -> topic.text().ifPresentOrElse(texts::add, () -> outputs.add(topic.arn())));
        List<String> topics = new ArrayList<>(texts);
        topics.addAll(Collections.nCopies(outputs.size() + 1, LONGEST_TOPIC));
        return context.sizingPolicies().dispatcher(served.get(0).id(), topics);
    }

    private void fits(long needed, String what, int quota, String wayOut, String key) {
        if (needed > quota) {
            problems.add("This stack needs " + needed + " " + what + ", and the quota is " + quota + ". " + wayOut
                    + ", or have AWS raise the quota and set quotas." + key);
        }
    }
}
