package dev.gracefuldrain.operations.doctor;

import dev.gracefuldrain.config.Check;
import dev.gracefuldrain.config.YamlText;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Fleet;
import dev.gracefuldrain.operations.UnsuitedPlatform;
import dev.gracefuldrain.operations.aws.Beanstalk;
import dev.gracefuldrain.operations.aws.Ec2.Machine;
import dev.gracefuldrain.operations.aws.Reading;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;

/** Finds an environment that is not ours to drain. The program cannot: its provider shows neither platform nor image. */
record PlatformCheck(
        Supplier<Reading<Map<String, Beanstalk.Description>>> environments, Reading<Map<String, Machine>> machines) {
    /** Returns false if no drain can run there, so that nothing else is worth checking. */
    boolean allowsDrain(Entry entry, Findings findings) {
        Optional<UnsuitedPlatform> platform = entry.groups().stream()
                .flatMap(group -> platformOf(group).stream())
                .findFirst();
        if (platform.filter(UnsuitedPlatform::cannotBeDrained).isPresent()) {
            findings.fail(Check.INSTANCES, platform.get().reason(), exclusion(entry));
            return false;
        }
        // Whoever wrote an entry for a cluster's group may have steps for it.
        platform.filter(other -> entry.discovered())
                .ifPresent(other -> findings.warn(Check.INSTANCES, "platform", other.reason(), exclusion(entry)));
        return true;
    }

    /** The line that takes an environment out of the stack. */
    static String exclusion(Entry entry) {
        return entry.discovered()
                ? "add this to its discover rule: exclude: ["
                        + YamlText.scalar(entry.ref().name()) + "]"
                : "set mode: off for this environment";
    }

    /** Other checks report what could not be read. */
    private Optional<UnsuitedPlatform> platformOf(AutoScalingGroup group) {
        Map<String, Machine> known = machines.known().orElse(Map.of());
        List<Machine> own = Entry.inService(group).stream()
                .filter(known::containsKey)
                .map(known::get)
                .toList();
        return UnsuitedPlatform.of(
                group,
                Fleet.beanstalkEnvironment(group)
                        .flatMap(name -> environments.get().known().map(all -> all.get(name))),
                own);
    }
}
