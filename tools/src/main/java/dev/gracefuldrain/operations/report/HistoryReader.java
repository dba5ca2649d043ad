package dev.gracefuldrain.operations.report;

import com.google.common.base.Strings;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.operations.aws.Beanstalk;
import dev.gracefuldrain.operations.aws.Failure;
import dev.gracefuldrain.operations.aws.QueueMetrics;
import dev.gracefuldrain.operations.aws.Reading;
import dev.gracefuldrain.operations.report.History.Change;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import software.amazon.awssdk.services.autoscaling.model.Activity;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;

/** Reads a {@link History} from Auto Scaling, Beanstalk and CloudWatch. */
record HistoryReader(Aws aws, Beanstalk beanstalk, QueueMetrics metrics, Instant since, Instant until) {
    /** A deploy that replaces instances has no such event. Its terminations are counted as those. */
    private static final String DEPLOY_IN_PLACE = "Deploying new version to instance(s)";

    /** Only the events still name a group that a rebuild or a deploy has deleted. */
    private static final Pattern GROUP = Pattern.compile("awseb-e-\\w+-(immutable-)?stack-AWSEBAutoScalingGroup-\\w+");

    private static final Pattern INSTANCE = Pattern.compile("\\bi-\\w+");
    private static final Pattern STOPS = Pattern.compile("Terminating EC2 instance:|Moving EC2 instance to warm pool");
    private static final Pattern COMES = Pattern.compile("Launching a new EC2 instance(:| from warm pool)|Attaching ");
    private static final Pattern GOES = Pattern.compile("Detaching EC2 instance");

    /** For a Beanstalk environment, the description is there, or says why it is not. */
    History read(List<AutoScalingGroup> groups, Optional<Reading<Beanstalk.Description>> environment) {
        Set<String> unknown = new TreeSet<>();
        Consumer<Failure> note = failure -> unknown.add(failure.toString());
        Optional<Beanstalk.Description> described = environment.flatMap(reading -> reading.orReport(note));
        Optional<List<Beanstalk.Event>> events = described.flatMap(found -> events(found, unknown));

        Set<String> names = groups.stream()
                .map(AutoScalingGroup::autoScalingGroupName)
                .collect(Collectors.toCollection(TreeSet::new));
        events.orElse(List.of())
                .forEach(event -> GROUP.matcher(event.message()).results().forEach(name -> names.add(name.group())));
        List<Reading<List<Change>>> changes = names.stream().map(this::changes).toList();
        changes.forEach(reading -> reading.failure().ifPresent(note));

        return new History(
                groups.stream().mapToInt(HistoryReader::instances).sum(),
                Optional.of(changes)
                        .filter(all ->
                                all.stream().allMatch(reading -> reading.known().isPresent()))
                        .map(all -> all.stream()
                                .flatMap(reading -> reading.require().stream())
                                .toList()),
                events.map(all -> all.stream()
                        .filter(event -> event.message().startsWith(DEPLOY_IN_PLACE))
                        .map(Beanstalk.Event::time)
                        .toList()),
                described
                        .filter(Beanstalk.Description::worker)
                        .flatMap(worker -> beanstalk
                                .queue(worker)
                                .then(queue -> metrics.inFlight(queue, since, until))
                                .orReport(note))
                        .filter(hours -> !hours.isEmpty()),
                List.copyOf(unknown));
    }

    /** Beanstalk answers a caller without the right with no events. An update always leaves some, which shows that. */
    private Optional<List<Beanstalk.Event>> events(Beanstalk.Description environment, Set<String> unknown) {
        Optional<List<Beanstalk.Event>> events =
                beanstalk.events(environment, since).orReport(failure -> unknown.add(failure.toString()));
        if (events.filter(List::isEmpty).isPresent()
                && environment.updated().filter(since::isAfter).isEmpty()) {
            unknown.add(
                    "Beanstalk shows no events though there was an update: allow elasticbeanstalk:DescribeEvents to the"
                            + " identity that runs this command");
            return Optional.empty();
        }
        return events;
    }

    /** ValidationError is the answer for a group that Auto Scaling has forgotten. */
    private Reading<List<Change>> changes(String group) {
        return Reading.listUnless(
                "ValidationError",
                "autoscaling:DescribeScalingActivities",
                () -> aws.activities(group)
                        .takeWhile(each ->
                                each.endTime() == null || !each.startTime().isBefore(since))
                        .filter(each ->
                                !each.startTime().isBefore(since) && !"Failed".equals(each.statusCodeAsString()))
                        .flatMap(each -> change(each).stream())
                        .toList());
    }

    private static Optional<Change> change(Activity activity) {
        String description = Strings.nullToEmpty(activity.description());
        Optional<Cause> cause = Optional.of(Cause.of(Strings.nullToEmpty(activity.cause())))
                .filter(any -> STOPS.matcher(description).lookingAt());
        int growth = cause.isPresent() || GOES.matcher(description).lookingAt()
                ? -1
                : COMES.matcher(description).lookingAt() ? 1 : 0;
        return INSTANCE.matcher(description)
                .results()
                .findFirst()
                .map(instance -> new Change(activity.startTime(), instance.group(), growth, cause));
    }

    /** One that is on its way out has been counted as gone by its activity. */
    private static int instances(AutoScalingGroup group) {
        return (int) group.instances().stream()
                .filter(member ->
                        !Strings.nullToEmpty(member.lifecycleStateAsString()).matches("(Terminat|Detach|Warmed).*"))
                .count();
    }
}
