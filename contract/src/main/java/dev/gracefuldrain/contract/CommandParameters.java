package dev.gracefuldrain.contract;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Writes the SSM document's parameters, and reads them back from a listed command. */
public final class CommandParameters {
    public static final String GROUP = "GroupName";
    public static final String GROUP_BASE64 = "GroupNameBase64";
    public static final String HOOK = "HookName";
    public static final String MODE = "Mode";
    public static final String DEADLINE = "Deadline";

    /** The agent would expand two opening braces, and a line break would end the value. */
    private static final Pattern NOT_PLAIN = Pattern.compile("[\\p{Cc}\\u2028\\u2029]|\\{\\{");

    private CommandParameters() {}

    /** Without a deadline, the script counts the timeout from its own start. */
    public static Map<String, List<String>> of(
            String group, String hook, CommandMode mode, Optional<Instant> deadline) {
        Map<String, List<String>> parameters = new LinkedHashMap<>();
        boolean plain = !NOT_PLAIN.matcher(group).find();
        parameters.put(GROUP, List.of(plain ? group : "-"));
        if (!plain) {
            parameters.put(GROUP_BASE64, List.of(Base64.getEncoder().encodeToString(group.getBytes(UTF_8))));
        }
        parameters.put(HOOK, List.of(hook));
        parameters.put(MODE, List.of(mode.toString()));
        // The deadline is rounded up, so that work never gets less than its timeout.
        deadline.ifPresent(time -> parameters.put(
                DEADLINE, List.of(Long.toString(time.plusNanos(999_999_999).getEpochSecond()))));
        return parameters;
    }

    /** Returns nothing for a probe, or for the command of another tool. */
    public static Optional<DrainCommand> read(String id, Instant requested, Map<String, List<String>> parameters) {
        String given = value(parameters, MODE).orElse(CommandMode.DRAIN.toString());
        Optional<Instant> deadline = value(parameters, DEADLINE)
                .filter(text -> text.matches("[1-9][0-9]{0,11}"))
                .map(text -> Instant.ofEpochSecond(Long.parseLong(text)));
        return Stream.of(CommandMode.DRAIN, CommandMode.SPOT)
                .filter(mode -> mode.toString().equals(given))
                .findFirst()
                .flatMap(mode -> value(parameters, HOOK)
                        .map(hook -> new DrainCommand(id, hook, group(parameters), mode, requested, deadline)));
    }

    private static String group(Map<String, List<String>> parameters) {
        // A person may have typed anything here, and that must not block the instance's drain.
        return value(parameters, GROUP_BASE64)
                .filter(text -> text.length() % 4 == 0 && text.matches("[A-Za-z0-9+/]+={0,2}"))
                .map(text -> new String(Base64.getDecoder().decode(text), UTF_8))
                .or(() -> value(parameters, GROUP))
                .orElse("");
    }

    private static Optional<String> value(Map<String, List<String>> parameters, String name) {
        return parameters.getOrDefault(name, List.of()).stream()
                .filter(text -> !text.isEmpty())
                .findFirst();
    }
}
