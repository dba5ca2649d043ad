package dev.gracefuldrain.codegen;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PackedTest {
    private static final String LETTERS = "ABZabz_ 1$\\\n";

    @Test
    void anyMixOfCapitalsComesBackAndNoDigitMeansAnythingToSsmOrJson() throws IOException {
        String text = new Random(1)
                .ints(200_000, 0, LETTERS.length())
                .mapToObj(at -> LETTERS.substring(at, at + 1))
                .collect(joining());

        Packed packed = Packed.of(text);

        assertThat(packed.text()).isEqualTo(text);
        assertThat(packed.digits()).contains("{ {").doesNotContain("{{", "\"", "\\");
    }
}
