package dev.gracefuldrain.program;

import com.pulumi.Context;
import com.pulumi.deployment.InvokeOptions;
import dev.gracefuldrain.GracefulDrainFleet;
import dev.gracefuldrain.config.Environment;
import dev.gracefuldrain.config.RawConfig;
import dev.gracefuldrain.config.StackConfig;
import dev.gracefuldrain.lookup.ProviderDirectory;
import java.util.List;
import java.util.function.UnaryOperator;

/** Creates the fleet that a stack config describes. */
public final class DrainProgram {
    private DrainProgram() {}

    /** Returns the warnings that it has logged. */
    public static List<String> run(Context context, RawConfig raw) {
        return run(context, raw, UnaryOperator.identity());
    }

    /** Changes each environment before it is deployed, as a rehearsal needs. */
    public static List<String> run(Context context, RawConfig raw, UnaryOperator<Environment> adjust) {
        StackConfig config = StackConfig.parse(raw);
        List<Environment> environments =
                config.resolve(context.stackName(), new ProviderDirectory(InvokeOptions.Empty)).stream()
                        .filter(environment -> !environment.isOff())
                        .map(adjust)
                        .toList();
        GracefulDrainFleet fleet = new GracefulDrainFleet(
                StackConfig.FLEET, new ConfigArgs(config, raw, OutputSource.NONE).fleet(environments));
        StackOutputs.of(fleet, environments, OutputSource.NONE).forEach(context::export);
        fleet.warnings().forEach(context.log()::warn);
        return fleet.warnings();
    }
}
