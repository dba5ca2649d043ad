package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.ServedEnvironment;
import dev.gracefuldrain.contract.StoredSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The environments that this dispatcher serves, be they one or a fleet. */
final class Settings {

    private final String scope;
    private final Optional<String> account;
    private final Optional<String> alarmTopic;
    private final Optional<String> outputLogGroup;
    private final List<Environment> environments;
    private final Map<String, AlertRoute> routesByHook;
    private final Map<String, Environment> byHook = new HashMap<>();
    private final Map<String, Environment> byGroup = new HashMap<>();
    private final Map<String, Environment> byBeanstalkName = new HashMap<>();

    Settings(
            String scope,
            Optional<String> account,
            Optional<String> alarmTopic,
            Optional<String> outputLogGroup,
            List<Environment> environments,
            Map<String, AlertRoute> routesByHook) {
        this.routesByHook = Map.copyOf(routesByHook);
        this.scope = scope;
        this.account = account;
        this.alarmTopic = alarmTopic;
        this.outputLogGroup = outputLogGroup;
        this.environments = List.copyOf(environments);
        for (Environment environment : environments) {
            byHook.put(environment.hook(), environment);
            byGroup.put(environment.group(), environment);
            environment.beanstalkEnvironment().ifPresent(name -> byBeanstalkName.put(name, environment));
        }
    }

    /** A fleet's settings are too large for Lambda's variables, so they come as a file. */
    static Settings load(Map<String, String> variables) {
        String inline = variables.get(StoredSettings.VARIABLE);
        String file = variables.get(StoredSettings.FILE_VARIABLE);
        if (inline == null && file == null) {
            throw new IllegalArgumentException("Neither " + StoredSettings.VARIABLE + " nor "
                    + StoredSettings.FILE_VARIABLE + " is set: run `pulumi up` again");
        }
        try {
            return of(StoredSettings.fromJson(Json.read(inline != null ? inline : Files.readString(Path.of(file)))));
        } catch (IOException | UncheckedIOException | IllegalArgumentException e) {
            String place = inline != null ? StoredSettings.VARIABLE : file;
            throw new IllegalArgumentException(place + " cannot be used (" + e + "): run `pulumi up` again", e);
        }
    }

    String scope() {
        return scope;
    }

    Optional<String> account() {
        return account;
    }

    Optional<String> alarmTopic() {
        return alarmTopic;
    }

    AlertRoute routeOf(Environment environment) {
        return routesByHook.getOrDefault(environment.hook(), AlertRoute.NONE);
    }

    Optional<String> outputLogGroup() {
        return outputLogGroup;
    }

    List<Environment> environments() {
        return environments;
    }

    Optional<Environment> withHook(String hook) {
        return Optional.ofNullable(byHook.get(hook));
    }

    Optional<Environment> deployedTo(String group) {
        return Optional.ofNullable(byGroup.get(group));
    }

    /** A rebuild changes a Beanstalk group's name, but not its tag. */
    Optional<Environment> owning(Group group) {
        return deployedTo(group.name()).or(() -> group.beanstalkEnvironment().map(byBeanstalkName::get));
    }

    private static Settings of(StoredSettings stored) {
        Map<String, AlertRoute> routes = new HashMap<>();
        for (ServedEnvironment served : stored.environments()) {
            Map<String, String> attributes = new HashMap<>(served.alarmAttributes());
            stored.stack().ifPresent(stack -> attributes.put("stack", stack));
            routes.put(served.hook(), new AlertRoute(served.alarmTopic(), attributes));
        }
        return new Settings(
                stored.scope(),
                stored.account(),
                stored.alarmTopic(),
                stored.outputLogGroup(),
                stored.environments().stream().map(Environment::of).toList(),
                routes);
    }
}
