package dev.gracefuldrain.rehearsal.stack;

import com.google.common.base.Throwables;
import com.pulumi.Context;
import com.pulumi.exceptions.RunException;
import com.pulumi.test.PulumiTest;
import com.pulumi.test.TestOptions;
import com.pulumi.test.TestResult;
import com.pulumi.test.internal.PulumiTestInternal;
import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.config.RawConfig;
import dev.gracefuldrain.program.DrainProgram;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.logging.Level;

/** Runs a Pulumi program with no engine and no AWS. What it would refuse at preview is a {@link ConfigException}. */
public final class MockedProgram {

    private MockedProgram() {}

    /** The real program, in an account where all its groups exist. */
    public static DeployedStack run(String stack, RawConfig raw) {
        return run(stack, raw, MadeUpAccount.fitting(raw));
    }

    /** The real program, in this account. */
    public static DeployedStack run(String stack, RawConfig raw, MadeUpAccount account) {
        return run(stack, account, context -> DrainProgram.run(context, raw));
    }

    /** Any program that returns its warnings. One at a time, since the SDK keeps its deployment in static state. */
    public static synchronized DeployedStack run(
            String stack, MadeUpAccount account, Function<Context, List<String>> program) {
        RecordingMonitor monitor = new RecordingMonitor(account);
        List<String> warnings = new ArrayList<>();
        try {
            TestResult result = PulumiTestInternal.builder()
                    .options(TestOptions.builder()
                            .projectName(RawConfig.PROJECT)
                            .stackName(stack)
                            .build())
                    .standardLogger(PulumiTestInternal.logger(Level.OFF))
                    .monitorDecorator(unused -> monitor)
                    .build()
                    .runTest(context -> warnings.addAll(program.apply(context)));
            for (Exception failure : result.exceptions()) {
                for (Throwable cause : Throwables.getCausalChain(failure)) {
                    if (cause instanceof ConfigException || cause instanceof RunException) {
                        throw new ConfigException(
                                String.valueOf(cause.getMessage()).lines().toList());
                    }
                }
                throw new IllegalStateException("The program failed", failure);
            }
            if (!result.errors().isEmpty()) {
                throw new IllegalStateException("The program logged errors: " + result.errors());
            }
            return monitor.stack(warnings);
        } finally {
            PulumiTest.cleanup();
        }
    }
}
