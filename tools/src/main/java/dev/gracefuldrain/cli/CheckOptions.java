package dev.gracefuldrain.cli;

import com.google.common.collect.Maps;
import dev.gracefuldrain.config.Suggestion;
import dev.gracefuldrain.operations.doctor.Check;
import dev.gracefuldrain.spec.Text;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The options of doctor's checks, which drill makes too. */
final class CheckOptions {
    @Option(
            names = "--probe",
            description =
                    "Also run the document on each instance, in a mode that signals nothing, to see what each step"
                            + " would find and whether the instance can reach Auto Scaling.")
    boolean probe;

    @Option(
            names = "--accept",
            paramLabel = "CHECK",
            split = ",",
            converter = CheckName.class,
            description =
                    "Let this check's warnings and unknowns pass. Its failures never do. One of: ${COMPLETION-CANDIDATES}.")
    Set<Check> accepted = new HashSet<>();

    static final class CheckName implements ITypeConverter<Check> {
        @Override
        public Check convert(String word) {
            Map<String, Check> checks = Maps.uniqueIndex(List.of(Check.values()), Check::toString);
            Check check = checks.get(word);
            if (check == null) {
                throw new TypeConversionException(
                        Text.show(word) + " is not a check: " + Suggestion.forWord(word, checks.keySet()));
            }
            return check;
        }
    }
}
