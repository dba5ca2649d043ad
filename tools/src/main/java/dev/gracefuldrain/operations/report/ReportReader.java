package dev.gracefuldrain.operations.report;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import dev.gracefuldrain.config.Check;
import dev.gracefuldrain.contract.LoggedOutcome;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Fleet;
import dev.gracefuldrain.operations.Parallel;
import dev.gracefuldrain.operations.UnsuitedPlatform;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.operations.aws.Beanstalk;
import dev.gracefuldrain.operations.aws.Reading;
import dev.gracefuldrain.operations.deployed.DeploymentFinder;
import dev.gracefuldrain.operations.report.Deployed.Enrolled;
import dev.gracefuldrain.spec.GroupRef;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;

/** Reads the rows of one account and region. It needs nothing deployed, and changes nothing. */
public final class ReportReader {
    private final Aws aws;
    private final Parallel parallel;
    private final Instant since;
    private final HistoryReader histories;
    private final DeploymentFinder deployments;
    private final Reading<Map<String, Beanstalk.Description>> environments;

    public ReportReader(Aws aws, Parallel parallel, Instant since, Instant until) {
        this.aws = aws;
        this.parallel = parallel;
        this.since = since;
        histories = new HistoryReader(aws, aws.beanstalk(), aws.queueMetrics(), since, until);
        deployments = new DeploymentFinder(aws, parallel, Optional.empty(), List.of());
        environments = histories.beanstalk().environments();
    }

    /** Returns a row for each environment and group whose name, or whose key in a stack, is wanted. */
    public List<Row> read(Predicate<String> wanted, boolean probe) {
        ListMultimap<GroupRef, AutoScalingGroup> groups = Multimaps.index(deployments.groups(), Fleet::owner);
        Optional<Fleet> fleet =
                Optional.of(deployments).filter(found -> !found.isEmpty()).map(DeploymentFinder::fleet);
        List<Entry> entries = fleet.stream()
                .flatMap(found -> found.entries().stream())
                .filter(entry -> !entry.groups().isEmpty()
                        && (wanted.test(entry.key()) || wanted.test(owner(entry).name())))
                .toList();
        Map<GroupRef, Enrolled> enrolled = fleet.stream()
                .flatMap(found -> Deployed.read(found, entries, since, probe, parallel).stream())
                .collect(Collectors.toMap(
                        each -> owner(each.entry()),
                        each -> each,
                        (one, other) -> one.entry().enforced() ? one : other));
        return parallel.map(
                "environments read",
                groups.keySet().stream()
                        .filter(ref -> wanted.test(ref.name()) || enrolled.containsKey(ref))
                        .toList(),
                ref -> row(ref, groups.get(ref), Optional.ofNullable(enrolled.get(ref))));
    }

    private static GroupRef owner(Entry entry) {
        return Fleet.owner(entry.groups().get(0));
    }

    private Row row(GroupRef ref, List<AutoScalingGroup> groups, Optional<Enrolled> enrolled) {
        Optional<Reading<Beanstalk.Description>> environment = ref.beanstalkEnvironment()
                .map(name -> environments.then(all -> Reading.of(
                        "elasticbeanstalk:DescribeEnvironments",
                        () -> Reading.required("such environment", all.get(name)))));
        Optional<Beanstalk.Description> described = environment.flatMap(Reading::known);
        Optional<UnsuitedPlatform> unsuited =
                UnsuitedPlatform.of(groups.get(0), described, List.of()).filter(any -> enrolled.isEmpty());
        Row.Protection protection = unsuited.isPresent() ? Row.Protection.UNSUITED : protection(enrolled);
        History history = histories.read(groups, environment);
        boolean knowsEveryStop = environment.isEmpty() || history.deploys().isPresent();
        Optional<Exposure> exposure = exposure(history, enrolled)
                .filter(any -> knowsEveryStop && unsuited.isEmpty() && protection != Row.Protection.UNKNOWN);
        return new Row(
                ref.name(),
                environment.isEmpty()
                        ? Row.Kind.GROUP
                        : described
                                .map(known -> known.worker() ? Row.Kind.WORKER : Row.Kind.WEB)
                                .orElse(Row.Kind.BEANSTALK),
                aws.account().id(),
                aws.account().region(),
                protection,
                enrolled.map(Enrolled::stack),
                history.instances(),
                history.terminations()
                        .map(all -> all.stream()
                                .collect(groupingBy(each -> each.cause().orElseThrow(), TreeMap::new, counting()))),
                history.deploys().map(all -> (long) all.size()),
                history.inFlight().map(this::mean),
                exposure,
                enrolled.flatMap(Enrolled::drains),
                enrolled.flatMap(Enrolled::runs),
                unsuited.map(platform -> "nothing: it " + platform.reason())
                        .orElseGet(() -> NextAction.of(protection, exposure, enrolled)),
                Stream.of(
                                history.unknown(),
                                enrolled.map(Enrolled::unknown).orElse(List.of()),
                                protection == Row.Protection.UNKNOWN
                                        ? deployments.gaps().stream()
                                                .map(String::valueOf)
                                                .toList()
                                        : List.<String>of())
                        .flatMap(List::stream)
                        .toList());
    }

    /** A dispatcher that could not be read may be the one that serves an environment. */
    private Row.Protection protection(Optional<Enrolled> enrolled) {
        return enrolled.map(found -> found.entry().enforced() ? Row.Protection.ENFORCED : Row.Protection.OBSERVED)
                .orElse(deployments.gaps().isEmpty() ? Row.Protection.NONE : Row.Protection.UNKNOWN);
    }

    /** Where drains are enforced, only a termination whose drain alarmed is still exposed. */
    private static Optional<Exposure> exposure(History history, Optional<Enrolled> enrolled) {
        boolean enforced = enrolled.filter(found -> found.entry().enforced()).isPresent();
        Optional<Drains> drains = enrolled.flatMap(Enrolled::drains);
        Set<String> alarmed = enrolled.stream()
                .flatMap(found -> found.alarms().stream())
                .map(LoggedOutcome::instance)
                .collect(Collectors.toSet());
        return Exposure.of(
                        history,
                        termination -> enforced && !alarmed.contains(termination.instance()),
                        enrolled.filter(found -> found.entry()
                                        .environment()
                                        .settings()
                                        .accept()
                                        .contains(Check.DEPLOY_POLICY.toString()))
                                .isPresent(),
                        drains.flatMap(Drains::workPerDrain))
                .filter(any -> !enforced || drains.isPresent());
    }

    /** An hour with no figure is one in which the queue was idle. */
    private double mean(Map<Instant, Double> hours) {
        long all = Duration.between(since.truncatedTo(ChronoUnit.HOURS), histories.until())
                        .toHours()
                + 1;
        return Math.round(
                        hours.values().stream().mapToDouble(Double::doubleValue).sum() * 10 / all)
                / 10.0;
    }
}
