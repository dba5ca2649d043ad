package dev.gracefuldrain.shapes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.script.Drain;
import dev.gracefuldrain.script.Python;
import dev.gracefuldrain.shapes.Shape.Kind;
import dev.gracefuldrain.shapes.Shape.Load;
import dev.gracefuldrain.shapes.Shape.Step;
import java.util.Map;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every mode runs on the oldest Python and on the newest. The other tests run 3.9. */
@Execution(CONCURRENT)
class OtherPythonsTest {
    @ParameterizedTest
    @CsvSource({"3.7, SUPERVISORD", "3.7, SYSTEMD_SIMPLE", "3.7, RUNIT", "3.14, SUPERVISORD", "3.14, SYSTEMD_SIMPLE"})
    void aProbeAQuietAResumeAndADrainWork(String version, Supervisor supervisor) {
        try (Host host = Host.withSystemd()) {
            host.scene.usePython(Python.version(version));
            new Shape(Launcher.SH, supervisor, Kind.POOL, Step.MATCH, Load.IDLE).start(host.app);
            Pauses orders = new Pauses(host, Host.spec("""
                    steps: [{type: process, match: job-worker}, {type: command, quiet: 'true', idle: 'true', resume: 'true'}]
                    after: [echo shipped]
                    """));

            host.scene.send(orders.spec(), Map.of("Mode", "probe")).endsWith(0, "probe-passed");
            orders.quiet().endsWith(0, "quiet");
            orders.resume().endsWith(0, "resumed");
            host.records.start("job");
            Drain drain = host.scene.drain(orders.spec());

            assertThat(host.assertFinishes(drain, "job").log()).contains("| shipped");
        }
    }
}
