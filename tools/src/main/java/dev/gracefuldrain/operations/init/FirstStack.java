package dev.gracefuldrain.operations.init;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.config.RawConfig;
import dev.gracefuldrain.config.StackFile;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** A stack file that Pulumi can load and AWS's default quotas allow, with the survey that it holds. */
public record FirstStack(Survey survey, String text) {
    /** So few entries fit every limit, whatever their names, and a preview takes seconds. */
    private static final int SURE_TO_FIT = 10;

    /**
     * Leaves out the last entries, a tenth at a time, until the rest fit.
     *
     * @param provider the {@code aws:} keys, each with its value as YAML
     * @param preview throws a {@link ConfigException} for a config that the program would refuse
     */
    public static FirstStack of(Survey whole, Map<String, String> provider, Consumer<RawConfig> preview) {
        Survey survey = whole;
        Optional<String> limit = exceededLimit(whole, provider, preview);
        if (limit.isPresent()) {
            do {
                survey = whole.keepingFirst(survey.added().size() * 9 / 10, limit.get());
            } while (exceededLimit(survey, provider, preview).isPresent());
        }
        return new FirstStack(survey, StackFileText.of(survey, provider));
    }

    private static Optional<String> exceededLimit(
            Survey survey, Map<String, String> provider, Consumer<RawConfig> preview) {
        if (survey.added().size() <= SURE_TO_FIT) {
            return Optional.empty();
        }
        Survey entriesOnly = new Survey(survey.account(), survey.added(), Optional.empty(), List.of());
        try {
            RawConfig raw = StackFile.parse(
                    "the stack file", StackFileText.of(entriesOnly, provider).getBytes(UTF_8));
            if (raw.sizeWarning().isEmpty()) {
                preview.accept(raw);
            }
            return raw.sizeWarning();
        } catch (ConfigException e) {
            return Optional.of(e.problems().get(0));
        }
    }
}
