package dev.gracefuldrain.config;

import dev.gracefuldrain.spec.Backlog;
import dev.gracefuldrain.spec.GroupSizing;
import dev.gracefuldrain.spec.Text;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * A group for the stack to create.
 *
 * @param launchTemplate an id, or else a name
 */
public record NewGroupConfig(
        String launchTemplate, String launchTemplateVersion, List<String> subnets, GroupSizing sizing) {

    public NewGroupConfig {
        subnets = List.copyOf(subnets);
    }

    public boolean templateIsId() {
        return launchTemplate.matches("lt-[0-9a-f]{8,17}");
    }

    static Optional<NewGroupConfig> read(Value group) {
        group.allow(Keys.NEW_GROUP);
        Optional<String> template = matching(
                group.get("launchTemplate").required("lt-0123456789abcdef0"),
                "[\\w()./-]{3,128}",
                "is not a launch template: give its id or its name");
        String version = matching(
                        group.get("launchTemplateVersion"),
                        "\\$Default|\\$Latest|[1-9]\\d{0,8}",
                        "is not a version: use $Default, $Latest or a number")
                .orElse("$Default");
        Value subnetList = group.get("subnets");
        if (subnetList.items().isEmpty()) {
            subnetList.report("is missing or empty: list them, like [subnet-0123456789abcdef0]");
        }
        List<String> subnets = subnetList.items().stream()
                .flatMap(subnet -> matching(
                        subnet.required("subnet-0123456789abcdef0"),
                        "subnet-[\\w-]+",
                        "is not a subnet's id: it starts with subnet-")
                        .stream())
                .toList();
        Optional<Integer> min = group.get("minSize").required("1").integer();
        Optional<Integer> max = group.get("maxSize").required("10").integer();
        OptionalInt desired =
                group.get("desiredCapacity").integer().map(OptionalInt::of).orElse(OptionalInt.empty());
        Optional<Backlog> backlog =
                Optional.of(group.get("scaleOn")).filter(v -> !v.isBlank()).flatMap(NewGroupConfig::backlog);
        if (min.isEmpty() || max.isEmpty()) {
            return Optional.empty();
        }
        return group.check(() -> new GroupSizing(min.get(), max.get(), desired, backlog), group::get)
                .flatMap(sizing -> template.map(name -> new NewGroupConfig(name, version, subnets, sizing)));
    }

    private static Optional<Backlog> backlog(Value backlog) {
        backlog.allow(Keys.BACKLOG);
        Optional<String> namespace =
                backlog.get("namespace").required("Sidekiq").text();
        Optional<String> metric = backlog.get("metric").required("EnqueuedJobs").text();
        Optional<Double> above = backlog.get("scaleOutAbove").required("100").number();
        Optional<Double> below = backlog.get("scaleInBelow").required("10").number();
        Map<String, String> dimensions = backlog.get("dimensions").textsByKey("default");
        if (namespace.isEmpty() || metric.isEmpty() || above.isEmpty() || below.isEmpty()) {
            return Optional.empty();
        }
        return backlog.check(
                () -> new Backlog(namespace.get(), metric.get(), dimensions, above.get(), below.get()), backlog::get);
    }

    private static Optional<String> matching(Value value, String regex, String complaint) {
        return value.as(text -> Text.matching(value.path(), text, regex, complaint));
    }
}
