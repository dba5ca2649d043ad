package dev.gracefuldrain.bench;

import com.google.common.base.Splitter;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.instance.RunningCommand;

/**
 * What a command's process group has used so far.
 *
 * @param cpuSeconds with the children that have ended
 * @param residentMib the sum over its processes, which counts the pages that they share again for each
 * @param proportionalMib with each shared page divided among those that share it
 */
record ScriptFootprint(double cpuSeconds, double residentMib, double proportionalMib) {
    private static final String MEASURE = """
            for process in /proc/[0-9]*; do
              read -ra stat <"$process/stat" && [[ ${stat[4]} == "$1" ]] || continue
              ticks=$((ticks + stat[13] + stat[14] + stat[15] + stat[16]))
              while read -r name kib _; do
                case $name in Rss:) rss=$((rss + kib)) ;; Pss:) pss=$((pss + kib)) ;; esac
              done <"$process/smaps_rollup"
            done
            echo "$ticks $rss $pss"
            """;

    static ScriptFootprint of(LocalInstance machine, RunningCommand command) {
        String output = machine.run(Command.shell(MEASURE, Long.toString(command.pid())))
                .stdout()
                .strip();
        double[] sums = Splitter.on(' ')
                .splitToStream(output)
                .mapToDouble(Double::parseDouble)
                .toArray();
        return new ScriptFootprint(sums[0] / 100, sums[1] / 1024, sums[2] / 1024);
    }
}
