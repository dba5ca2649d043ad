package dev.gracefuldrain;

import com.pulumi.aws.autoscaling.inputs.GroupLaunchTemplateArgs;
import com.pulumi.core.Output;
import dev.gracefuldrain.spec.GroupRef;
import dev.gracefuldrain.spec.GroupSizing;
import java.util.List;

/** The group whose instances drain. */
public abstract sealed class Target {
    private Target() {}

    /** An existing Beanstalk environment. */
    public static Target beanstalk(String environment) {
        return new Named(GroupRef.ofBeanstalk(environment));
    }

    /** A Beanstalk environment that this program makes. */
    public static Target beanstalk(Output<String> environment) {
        return new Pending(environment, true);
    }

    /** An existing group. */
    public static Target autoScalingGroup(String name) {
        return new Named(GroupRef.ofGroup(name));
    }

    /** A group that this program makes. It is not looked up, since it need not exist yet at preview. */
    public static Target autoScalingGroup(Output<String> name) {
        return new Pending(name, false);
    }

    /** A group that the component makes too. */
    public static Target newGroup(GroupLaunchTemplateArgs template, Output<List<String>> subnets, GroupSizing sizing) {
        return new Created(template, subnets, sizing);
    }

    static final class Named extends Target {
        final GroupRef ref;

        Named(GroupRef ref) {
            this.ref = ref;
        }
    }

    static final class Pending extends Target {
        final Output<String> name;
        final boolean beanstalk;

        Pending(Output<String> name, boolean beanstalk) {
            this.name = name;
            this.beanstalk = beanstalk;
        }
    }

    static final class Created extends Target {
        final GroupLaunchTemplateArgs template;
        final Output<List<String>> subnets;
        final GroupSizing sizing;

        Created(GroupLaunchTemplateArgs template, Output<List<String>> subnets, GroupSizing sizing) {
            this.template = template;
            this.subnets = subnets;
            this.sizing = sizing;
        }
    }
}
