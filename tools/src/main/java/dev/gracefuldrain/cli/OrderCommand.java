package dev.gracefuldrain.cli;

import com.google.common.collect.ImmutableMap;
import dev.gracefuldrain.cli.Screen.Colour;
import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.contract.QuietCommand;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Fleet;
import dev.gracefuldrain.operations.aws.OperationException;
import dev.gracefuldrain.operations.drains.QuietOrders;
import dev.gracefuldrain.operations.drains.QuietOrders.Order;
import dev.gracefuldrain.operations.drains.QuietOrders.Subject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What {@code quiet} and {@code resume} share: choosing instances in service, asking, and showing their progress. */
abstract class OrderCommand extends AwsCommand {
    private static final int WORD = 15;

    @Parameters(paramLabel = "INSTANCE", description = "Only these instances. Default: all that are in service.")
    List<String> instances = new ArrayList<>();

    @Option(names = "--no-wait", description = "Send the commands, and leave it to status to show how they end.")
    private boolean noWait;

    @Mixin
    Confirmation confirmation = new Confirmation();

    private record Row(
            String environment,
            String instance,
            Optional<String> commandId,
            String outcome,
            String detail,
            List<String> lines) {}

    /** Returns what to ask before this many instances get the order. */
    abstract String question(String count);

    /** Is called once the answer is yes, so that a time counts from then. */
    abstract Map<String, List<String>> parameters();

    /** Whether an environment without {@code allowQuiet} is a mistake, and is not simply left out. */
    abstract boolean needsEveryEntry();

    @Override
    void validate() {
        instances.forEach(InstanceId::check);
    }

    @Override
    final int run(Fleet fleet, List<Entry> entries) {
        List<Subject> subjects = choose(fleet, entries);
        List<String> unread =
                fleet.gapsThatCount().stream().map(String::valueOf).toList();
        unread.forEach(options::warn);
        err().line(heading(fleet));
        subjects.forEach(subject -> err().line("  " + name(subject)));
        confirmation.require(err(), question(Screen.count(subjects.size(), "instance")));

        Map<String, List<String>> parameters = parameters();
        QuietOrders orders = new QuietOrders(fleet.aws(), parallel());
        List<Order> sent = orders.send(subjects, parameters);
        List<Order> seen = noWait ? sent : orders.follow(sent, this::showProgress);
        boolean ok = unread.isEmpty() && seen.stream().allMatch(OrderCommand::isFine);
        if (options.json()) {
            printJson(
                    fleet,
                    ImmutableMap.of(
                            "ok",
                            ok,
                            "instances",
                            seen.stream().map(OrderCommand::row).toList(),
                            "unknown",
                            unread),
                    ImmutableMap.of("until", QuietCommand.until(parameters)));
        } else {
            seen.forEach(this::print);
        }
        return ok ? ExitCode.OK : FOUND_A_PROBLEM;
    }

    private List<Subject> choose(Fleet fleet, List<Entry> entries) {
        List<Subject> named = entries.stream()
                .filter(Entry::deployed)
                .flatMap(entry -> entry.inService().stream().sorted().map(id -> new Subject(entry, id)))
                .filter(subject -> instances.isEmpty() || instances.contains(subject.instance()))
                .toList();
        for (String id : instances) {
            if (named.stream().noneMatch(subject -> subject.instance().equals(id))) {
                throw new OperationException(id + " is not in service in " + searched(fleet) + ", so nothing was done");
            }
        }
        List<Subject> allowed = named.stream()
                .filter(subject -> subject.entry().quietDocument().isPresent())
                .toList();
        if (allowed.size() < named.size() && (needsEveryEntry() || !instances.isEmpty() || allowed.isEmpty())) {
            throw new ConfigException(named.stream()
                    .filter(subject -> subject.entry().quietDocument().isEmpty())
                    .map(
                            subject -> subject.entry().key()
                                    + " does not allow this, so nothing was done: set allowQuiet: true on its entry, and run `pulumi up`")
                    .distinct()
                    .toList());
        }
        if (allowed.isEmpty()) {
            throw new OperationException("no instance is in service in " + searched(fleet));
        }
        return allowed;
    }

    private void showProgress(Order order) {
        String detail = order.answer().hasEnded() ? "" : order.answer().detail();
        err().line(name(order.subject()) + ": " + order.answer().outcome() + (detail.isEmpty() ? "" : " | " + detail));
    }

    private void print(Order order) {
        String detail = order.answer().detail();
        out().line(
                        isFine(order) ? Colour.GREEN : Colour.RED,
                        order.answer().outcome(),
                        WORD,
                        name(order.subject()) + (detail.isEmpty() ? "" : ": " + detail));
        // An operator must see what was taken for a server, since that goes on working.
        order.lines().stream()
                .filter(line -> line.contains(" Left pid "))
                .forEach(line -> out().line(" ".repeat(WORD) + "| " + line));
    }

    private static boolean isFine(Order order) {
        return order.answer().succeeded() || !order.answer().hasEnded();
    }

    private static Row row(Order order) {
        return new Row(
                order.subject().entry().key(),
                order.subject().instance(),
                order.commandId(),
                order.answer().outcome(),
                order.answer().detail(),
                order.lines());
    }

    private static String name(Subject subject) {
        return subject.entry().key() + " " + subject.instance();
    }
}
