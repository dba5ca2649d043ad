package dev.gracefuldrain.dispatcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** The SSM document's parameters, written and read back. */
final class Parameters {
    /** The agent would expand {@code {{...}}}, and a line break would end the value. */
    private static final Pattern NOT_PLAIN = Pattern.compile("[\\p{Cc}\\u2028\\u2029]|\\{\\{");

    private Parameters() {}

    static Map<String, List<String>> of(Target target, Mode mode, Instant deadline) {
        Map<String, List<String>> parameters = new LinkedHashMap<>();
        boolean plain = !NOT_PLAIN.matcher(target.group()).find();
        parameters.put("GroupName", List.of(plain ? target.group() : "-"));
        if (!plain) {
            parameters.put(
                    "GroupNameBase64",
                    List.of(Base64.getEncoder().encodeToString(target.group().getBytes(UTF_8))));
        }
        parameters.put("HookName", List.of(target.environment().hook()));
        parameters.put("Mode", List.of(mode.toString()));
        // Rounded up, so that work never gets less than its timeout.
        parameters.put(
                "Deadline",
                List.of(Long.toString(deadline.plusNanos(999_999_999).getEpochSecond())));
        return parameters;
    }

    /** A probe or another document's command gets an empty hook name, which no environment has. */
    static Command read(String id, Instant requested, Map<String, List<String>> parameters) {
        String mode = value(parameters, "Mode").orElse("drain");
        boolean drains = mode.equals("drain") || mode.equals("spot");
        return new Command(
                id,
                drains ? value(parameters, "HookName").orElse("") : "",
                group(parameters),
                mode.equals("spot") ? Mode.SPOT : Mode.DRAIN,
                requested,
                value(parameters, "Deadline")
                        .filter(text -> text.matches("[1-9][0-9]{0,11}"))
                        .map(text -> Instant.ofEpochSecond(Long.parseLong(text))));
    }

    private static String group(Map<String, List<String>> parameters) {
        // A person may have typed anything here, and that must not block the instance's drain.
        return value(parameters, "GroupNameBase64")
                .filter(text -> text.length() % 4 == 0 && text.matches("[A-Za-z0-9+/]+={0,2}"))
                .map(text -> new String(Base64.getDecoder().decode(text), UTF_8))
                .or(() -> value(parameters, "GroupName"))
                .orElse("");
    }

    private static Optional<String> value(Map<String, List<String>> parameters, String name) {
        return parameters.getOrDefault(name, List.of()).stream()
                .filter(text -> !text.isEmpty())
                .findFirst();
    }
}
