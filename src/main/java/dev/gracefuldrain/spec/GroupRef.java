package dev.gracefuldrain.spec;

import java.util.List;
import java.util.Optional;

/** How a group is known: by its own name, or by its Beanstalk environment's, since a rebuild renames the group. */
public record GroupRef(String name, boolean beanstalk) {
    /** The tag that Beanstalk puts on an environment's groups and instances. */
    public static final String BEANSTALK_TAG = "elasticbeanstalk:environment-name";

    /** The regex for an environment's name. */
    public static final String BEANSTALK_NAME = "[A-Za-z0-9][A-Za-z0-9-]{2,38}[A-Za-z0-9]";

    public GroupRef {
        if (beanstalk) {
            Text.matching(
                    "beanstalkEnvironment",
                    name,
                    BEANSTALK_NAME,
                    "is not a Beanstalk environment's name: use 4 to 40 letters, digits and inner hyphens");
        } else {
            Text.matching(
                    "autoScalingGroup", name, "[^\\x00]{1,255}", "is not a group's name: use 1 to 255 characters");
        }
    }

    public static GroupRef ofBeanstalk(String environment) {
        return new GroupRef(environment, true);
    }

    public static GroupRef ofGroup(String group) {
        return new GroupRef(group, false);
    }

    public Optional<String> beanstalkEnvironment() {
        return beanstalk ? Optional.of(name) : Optional.empty();
    }

    /** Returns the groups to deploy to, which leaves out the temporary group of a Beanstalk deploy. */
    public List<String> permanent(List<String> groups) {
        return groups.stream()
                .filter(group -> !beanstalk || !group.contains("-immutable-stack-"))
                .sorted()
                .toList();
    }

    /** What kind of thing is named, for messages. */
    public String kind() {
        return beanstalk ? "Beanstalk environment" : "Auto Scaling group";
    }
}
