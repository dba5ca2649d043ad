package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.ScalingActivity;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Finds instances' latest scaling activities. Auto Scaling can only list all of a group's. */
record ActivitySearch(AutoScaling autoScaling) {
    Map<String, ScalingActivity> ofInstances(String group, Set<String> instances) {
        return latest(instances, token -> Calls.insist(() -> autoScaling.activities(group, token)));
    }

    /** In a mass scale-in this gives way to the sweep, which reads the pages once for all instances. */
    Optional<ScalingActivity> ofOne(EnrolledInstance enrolled) {
        AutoScaling.Activities first = autoScaling.activities(enrolled.group(), Optional.empty());
        return Optional.ofNullable(latest(Set.of(enrolled.instance()), token -> {
                    if (token.isEmpty()) {
                        return first;
                    }
                    if (first.items().stream().filter(ScalingActivity::open).count() >= AutoScaling.PAGE) {
                        throw new AwsFailure(
                                AwsFailure.Kind.THROTTLED,
                                "Over " + AutoScaling.PAGE
                                        + " instances are leaving the group, so the next sweep serves this one");
                    }
                    return autoScaling.activities(enrolled.group(), token);
                })
                .get(enrolled.instance()));
    }

    private static Map<String, ScalingActivity> latest(
            Set<String> instances, Function<Optional<String>, AutoScaling.Activities> readPage) {
        Stream<ScalingActivity> all = Stream.iterate(
                        Optional.of(readPage.apply(Optional.empty())),
                        Optional::isPresent,
                        page -> page.flatMap(AutoScaling.Activities::next)
                                .map(token -> readPage.apply(Optional.of(token))))
                .flatMap(page -> page.orElseThrow().items().stream());
        return ScalingActivity.latest(all, instances);
    }
}
