package dev.gracefuldrain.operations.doctor;

import dev.gracefuldrain.config.YamlText;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Fleet;
import dev.gracefuldrain.operations.aws.Beanstalk;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The account's Beanstalk environments that no entry names. */
final class NotEnrolled {
    private NotEnrolled() {}

    /** Workers first, since their jobs are the longest. */
    static List<Diagnosis.Unenrolled> among(Collection<Beanstalk.Description> environments, Fleet fleet) {
        Set<String> enrolled = new HashSet<>();
        Set<String> keys = new HashSet<>();
        for (Entry entry : fleet.entries()) {
            keys.add(entry.key());
            entry.ref().beanstalkEnvironment().ifPresent(enrolled::add);
            entry.groups().forEach(group -> Fleet.beanstalkEnvironment(group).ifPresent(enrolled::add));
        }
        return environments.stream()
                .filter(environment -> !enrolled.contains(environment.name())
                        && !environment.platform().contains("Windows"))
                .sorted(Comparator.comparing((Beanstalk.Description environment) -> !environment.worker())
                        .thenComparing(Beanstalk.Description::name))
                .map(environment ->
                        new Diagnosis.Unenrolled(environment.name(), environment.worker(), config(environment, keys)))
                .toList();
    }

    private static String config(Beanstalk.Description environment, Set<String> keys) {
        String name = environment.name();
        String settings = "steps: [auto], mode: observe}";
        // No environment's name has an underscore, so this key is nobody else's.
        return keys.contains(name)
                ? "eb_" + name + ": {beanstalkEnvironment: " + YamlText.scalar(name) + ", " + settings
                : YamlText.scalar(name) + ": {" + settings;
    }
}
