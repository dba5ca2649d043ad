package dev.gracefuldrain.rehearsal.aws.ssm;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.primitives.Ints;
import dev.gracefuldrain.rehearsal.aws.account.Json;
import dev.gracefuldrain.rehearsal.aws.wire.AwsError;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A Command document with one shell step, checked as CreateDocument and the agent check it. */
public final class Document {
    private static final int LARGEST = 64 * 1024;
    private static final int DEFAULT_STEP_SECONDS = 3600;
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{\\{\\s*([a-zA-Z0-9_]+)\\s*}}");
    private static final Pattern PARAMETER_STORE = Pattern.compile("\\{\\{ *ssm:[/\\w.:-]+ *}}");

    private final String name;
    private final String content;
    private final Map<String, Parameter> parameters = new LinkedHashMap<>();
    private final JsonNode step;

    public Document(String name, String content) {
        if (!name.matches("[a-zA-Z0-9_\\-.]{3,128}") || name.matches("(?i)(aws|amazon|amzn).*")) {
            throw new AwsError("ValidationException", "Invalid document name " + name);
        }
        checkSize(content.getBytes(UTF_8).length);
        this.name = name;
        this.content = content;
        JsonNode json = Json.parseObject(content).orElseThrow(() -> invalid("JSON not well-formed"));
        if (!"2.2".equals(json.path("schemaVersion").textValue())) {
            throw invalid("the local AWS knows only schemaVersion \"2.2\"");
        }
        json.path("parameters")
                .properties()
                .forEach(field -> parameters.put(field.getKey(), new Parameter(field.getKey(), field.getValue())));
        for (Parameter parameter : parameters.values()) {
            parameter.defaultValue().flatMap(parameter::problemWith).ifPresent(problem -> {
                throw invalid(problem);
            });
        }
        step = json.path("mainSteps").path(0);
        if (json.path("mainSteps").size() != 1
                || !step.path("action").asText().equals("aws:runShellScript")
                || !stepName().matches("[a-zA-Z0-9_.-]+")
                || !step.at("/inputs/runCommand").isArray()) {
            throw invalid("the local AWS runs only one named aws:runShellScript step, with a runCommand list");
        }
        PLACEHOLDER.matcher(step.toString()).results().forEach(found -> {
            if (!parameters.containsKey(found.group(1))) {
                throw invalid("Parameter \"" + found.group(1) + "\" is not declared");
            }
        });
    }

    public String name() {
        return name;
    }

    public String content() {
        return content;
    }

    String stepName() {
        return step.path("name").asText();
    }

    /** The given values, checked, with the defaults for the rest. */
    Map<String, List<String>> resolve(Map<String, List<String>> given) {
        if (!parameters.keySet().containsAll(given.keySet())) {
            throw new AwsError("InvalidParameters", "Parameters provided are not declared: " + given.keySet());
        }
        checkSize(content.getBytes(UTF_8).length + Json.of(given).toString().getBytes(UTF_8).length);
        Map<String, List<String>> all = new HashMap<>();
        for (Parameter parameter : parameters.values()) {
            List<String> values = Optional.ofNullable(given.get(parameter.name()))
                    .or(parameter::defaultValue)
                    .orElseThrow(() -> new AwsError("InvalidParameters", "Missing parameter " + parameter.name()));
            parameter.problemWith(values).ifPresent(problem -> {
                throw new AwsError("InvalidParameters", problem);
            });
            all.put(parameter.name(), values);
        }
        return all;
    }

    /** The file that the agent writes. */
    String script(Map<String, List<String>> values) {
        return Json.texts(step.at("/inputs/runCommand")).stream()
                .map(line -> substitute(line, values) + "\n")
                .collect(Collectors.joining());
    }

    /** The agent looks these up even when they came in a value, and fails the command without the right to. */
    static Optional<String> parameterStoreReference(String script) {
        return PARAMETER_STORE.matcher(script).results().findFirst().map(found -> found.group());
    }

    /** A value out of range silently becomes the default. */
    Duration stepTimeout(Map<String, List<String>> values) {
        Integer seconds =
                Ints.tryParse(substitute(step.at("/inputs/timeoutSeconds").asText(), values));
        return Duration.ofSeconds(seconds == null || seconds < 5 || seconds > 172_800 ? DEFAULT_STEP_SECONDS : seconds);
    }

    /** One pass, with no quoting. Inside a longer string a list becomes JSON, and Go's expansion halves {@code $$}. */
    private String substitute(String text, Map<String, List<String>> values) {
        boolean alone = PLACEHOLDER.matcher(text).matches();
        return PLACEHOLDER.matcher(text).replaceAll(found -> {
            Parameter parameter = parameters.get(found.group(1));
            List<String> value = values.getOrDefault(found.group(1), List.of(found.group()));
            String plain = parameter != null && parameter.isList() && !alone
                    ? Json.of(value).toString()
                    : String.join("\n", value);
            return Matcher.quoteReplacement(alone ? plain : plain.replace("$$", "$"));
        });
    }

    private static void checkSize(int bytes) {
        if (bytes > LARGEST) {
            throw new AwsError("MaxDocumentSizeExceeded", "The document with its parameters is over 64 KB: " + bytes);
        }
    }

    static AwsError invalid(String why) {
        return new AwsError("InvalidDocumentContent", why);
    }
}
