package dev.gracefuldrain.operations.drains;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Picks lines out of a drain script's output. Most begin with the instance's own time of day. */
final class ScriptOutput {
    private static final String TIME = "\\d\\d:\\d\\d:\\d\\d ";
    private static final Pattern SERVICE = Pattern.compile(TIME + "Service (.+)");
    private static final Pattern ENDING = Pattern.compile(TIME + "End: (.+)");
    private static final Pattern WAITING = Pattern.compile("(" + TIME + ")[^:]+: waiting for (.+)");

    private ScriptOutput() {}

    /** Each service with its kind and the reason for that. */
    static List<String> services(List<String> lines) {
        return matches(SERVICE, lines).map(line -> line.group(1)).distinct().toList();
    }

    /** How each worker ended. */
    static List<String> endings(List<String> lines) {
        return matches(ENDING, lines).map(line -> line.group(1)).distinct().toList();
    }

    /** What the script last said that it was waiting for, which is a line for each step. */
    static List<String> waitingFor(List<String> lines) {
        List<Matcher> all = matches(WAITING, lines).toList();
        return all.stream()
                .filter(line -> line.group(1).equals(all.get(all.size() - 1).group(1)))
                .map(line -> line.group(2))
                .distinct()
                .toList();
    }

    /** The other lines, without the instance's time, whose zone is its own. */
    static List<String> progress(List<String> lines) {
        return lines.stream()
                .filter(line -> !SERVICE.matcher(line).matches()
                        && !ENDING.matcher(line).matches())
                .map(line -> line.replaceFirst("^" + TIME, ""))
                .toList();
    }

    private static Stream<Matcher> matches(Pattern pattern, List<String> lines) {
        return lines.stream().map(pattern::matcher).filter(Matcher::matches);
    }
}
