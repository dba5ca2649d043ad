package dev.gracefuldrain.operations.init;

import com.google.common.base.Strings;
import dev.gracefuldrain.operations.Once;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.operations.aws.Ec2.Machine;
import dev.gracefuldrain.operations.aws.Reading;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;
import software.amazon.awssdk.services.autoscaling.model.LaunchTemplateSpecification;
import software.amazon.awssdk.services.iam.model.Role;

/** Finds the roles that a group's instances have, or that its next instance would have. */
final class InstanceRoles {
    private final Aws aws;
    private final Once<String, Reading<List<Role>>> byProfile;

    InstanceRoles(Aws aws) {
        this.aws = aws;
        byProfile = new Once<>(aws::rolesOfProfile);
    }

    /** Their names. */
    Reading<SortedSet<String>> of(AutoScalingGroup group, List<Machine> machines) {
        Reading<List<String>> profiles = machines.isEmpty()
                ? nextProfile(group).map(profile -> profile.stream().toList())
                : new Reading.Known<>(machines.stream()
                        .flatMap(machine -> machine.profile().stream())
                        .distinct()
                        .toList());
        return profiles.then(this::roles);
    }

    private Reading<SortedSet<String>> roles(List<String> profiles) {
        SortedSet<String> names = new TreeSet<>();
        for (String profile : profiles) {
            Reading<List<Role>> roles = byProfile.get(profile);
            if (roles.failure().isPresent()) {
                return new Reading.Unknown<>(roles.failure().get());
            }
            roles.require().forEach(role -> names.add(role.roleName()));
        }
        return new Reading.Known<>(names);
    }

    /** Either source may give the profile's ARN in place of its name. */
    private Reading<Optional<String>> nextProfile(AutoScalingGroup group) {
        Reading<String> profile = template(group)
                .map(template -> aws.ec2()
                        .profileOfTemplate(
                                template.launchTemplateId(),
                                Objects.requireNonNullElse(template.version(), "$Default")))
                .or(() -> Optional.ofNullable(group.launchConfigurationName()).map(this::profileOfConfiguration))
                .orElse(new Reading.Known<>(""));
        return profile.map(name -> Optional.ofNullable(Strings.emptyToNull(name.substring(name.lastIndexOf('/') + 1))));
    }

    private static Optional<LaunchTemplateSpecification> template(AutoScalingGroup group) {
        return Optional.ofNullable(group.launchTemplate())
                .or(() -> Optional.ofNullable(group.mixedInstancesPolicy())
                        .map(policy -> policy.launchTemplate())
                        .map(template -> template.launchTemplateSpecification()))
                .filter(template -> template.launchTemplateId() != null);
    }

    private Reading<String> profileOfConfiguration(String name) {
        return Reading.of(
                "autoscaling:DescribeLaunchConfigurations",
                () -> aws
                        .autoScaling()
                        .describeLaunchConfigurations(request -> request.launchConfigurationNames(name))
                        .launchConfigurations()
                        .stream()
                        .map(configuration -> Strings.nullToEmpty(configuration.iamInstanceProfile()))
                        .findFirst()
                        .orElse(""));
    }
}
