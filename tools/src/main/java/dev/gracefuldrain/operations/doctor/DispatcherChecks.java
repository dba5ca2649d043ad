package dev.gracefuldrain.operations.doctor;

import dev.gracefuldrain.codegen.DispatcherSettings;
import dev.gracefuldrain.config.Check;
import dev.gracefuldrain.contract.ServedEnvironment;
import dev.gracefuldrain.operations.Dispatchers;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Fleet;
import dev.gracefuldrain.operations.Once;
import dev.gracefuldrain.operations.aws.Reading;
import dev.gracefuldrain.spec.Text;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.lambda.model.FunctionConfiguration;
import software.amazon.awssdk.services.lambda.model.GetFunctionResponse;

/** The function, and whether it was told what the config now says. */
final class DispatcherChecks {
    private final Fleet fleet;

    /** The environments that each function serves, by hook. */
    private final Once<String, Reading<Map<String, ServedEnvironment>>> settings;

    DispatcherChecks(Fleet fleet) {
        this.fleet = fleet;
        settings = new Once<>(name -> fleet.dispatchers().settings(name).map(DispatcherChecks::byHook));
    }

    /** What the deployed function works with, as far as that could be read. */
    record Deployed(Optional<String> role, Optional<ServedEnvironment> served) {
        Optional<String> document() {
            return served.map(ServedEnvironment::document).filter(name -> !name.isEmpty());
        }
    }

    Deployed check(Entry entry, Findings findings) {
        String name = entry.dispatcher();
        Optional<GetFunctionResponse> function = findings.deployed(
                Check.DISPATCHER, "function " + name, fleet.dispatchers().function(name));
        function.ifPresent(found -> runnable(name, found, findings));
        Optional<FunctionConfiguration> configuration = function.map(GetFunctionResponse::configuration);
        return new Deployed(
                configuration.map(FunctionConfiguration::role),
                configuration
                        .flatMap(found -> findings.read(Check.DISPATCHER, settings.get(name)))
                        .flatMap(served -> compare(entry, served.get(entry.hook()), findings)));
    }

    private void runnable(String name, GetFunctionResponse function, Findings findings) {
        if (function.concurrency() != null
                && Objects.equals(function.concurrency().reservedConcurrentExecutions(), 0)) {
            findings.fail(
                    Check.DISPATCHER,
                    "function " + name + " has reserved concurrency 0, so it never runs",
                    "run: aws lambda delete-function-concurrency --region "
                            + fleet.aws().account().region() + " --function-name " + name);
        }
        String state = function.configuration().stateAsString();
        if (state != null && !state.equals("Active")) {
            findings.fail(
                    Check.DISPATCHER,
                    "function " + name + " is " + state + ": "
                            + Objects.requireNonNullElse(
                                    function.configuration().stateReason(), "Lambda gives no reason"),
                    "remove that cause, then " + Findings.PULUMI_REFRESH);
        }
    }

    /** Returns the dispatcher's settings for this environment, if it has any. */
    private Optional<ServedEnvironment> compare(Entry entry, @Nullable ServedEnvironment served, Findings findings) {
        if (served == null) {
            findings.drifted(Check.DISPATCHER, "the dispatcher's settings do not list this environment");
            return Optional.empty();
        }
        String group = served.group();
        // The group and the documents are left to their own checks, whose messages are more exact.
        ServedEnvironment wanted = DispatcherSettings.entry(new DispatcherSettings.Served(
                entry.environment().key(),
                entry.hook(),
                served.document(),
                served.libraryDocument(),
                entry.ref(),
                group,
                entry.spec(),
                entry.enforced(),
                entry.scriptLogs(),
                entry.environment().settings().allowQuiet(),
                List.of(),
                entry.environment()
                        .settings()
                        .alarmTopic()
                        .filter(arn -> !entry.environment().settings().secret()),
                Map.of()));
        Map<String, Object> deployed = served.toJson();
        List<String> changed = wanted.toJson().entrySet().stream()
                .filter(field -> !field.getValue().equals(deployed.get(field.getKey())))
                .map(field -> field.getKey() + " is " + deployed.getOrDefault(field.getKey(), "absent") + ", not "
                        + field.getValue())
                .toList();
        if (entry.configured() && !changed.isEmpty()) {
            findings.drifted(
                    Check.DISPATCHER,
                    "the dispatcher's settings differ from the config: " + String.join("; ", changed));
        }
        if (!entry.permanent().contains(group)) {
            String text = "the group has changed since the last `pulumi up`, from " + Text.show(group) + " to "
                    + Text.show(entry.permanent().get(0));
            if (entry.ref().beanstalk()) {
                findings.warn(Check.GROUP, text + ", so Pulumi does not own its hook", Findings.PULUMI_UP);
            } else {
                findings.fail(Check.GROUP, text, Findings.PULUMI_UP);
            }
        }
        return Optional.of(served);
    }

    private static Map<String, ServedEnvironment> byHook(Map<?, ?> json) {
        return Dispatchers.read(json).stream()
                .flatMap(settings -> settings.environments().stream())
                .collect(Collectors.toMap(ServedEnvironment::hook, served -> served, (first, later) -> first));
    }
}
