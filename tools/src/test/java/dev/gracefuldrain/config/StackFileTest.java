package dev.gracefuldrain.config;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gracefuldrain.testing.Stacks;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StackFileTest {
    private static final String CLEAN = """
            config:
              graceful-drain:environments:
                shop: {steps: [nginx], timeout: 5m}
                blog: {steps: [nginx], timeout: 1h}
            """;

    private static StackConfig parse(String file) {
        return StackConfig.parse(StackFile.parse("f.yaml", file.getBytes(UTF_8)));
    }

    @Test
    void aByteOrderMarkAndWindowsLineEndsChangeNothing() {
        String windows = "\uFEFF" + CLEAN.replace("\n", "\r\n");
        assertThat(parse(windows)).isEqualTo(parse(CLEAN));
        assertThat(StackConfig.parse(StackFile.parse("f.yaml", windows.getBytes(UTF_16LE))))
                .isEqualTo(parse(CLEAN));
    }

    @Test
    void anchorsMergeWithTheEntryAndTheFirstSourceWinning() {
        assertThat(parse("""
                        encryptionsalt: v1:abc
                        config:
                          other:base: &base {steps: nginx, timeout: 5m}
                          other:slow: &slow {timeout: 9h, steps: sidekiq}
                          other:odd: {zip: 0123, key: {secure: v1:abc}}
                          graceful-drain:environments:
                            shop: {<<: [*base, *slow]}
                            blog: {timeout: 1h, <<: *base}
                        """)).isEqualTo(parse(CLEAN));
    }

    @Test
    void oneAnchorCanServeAThousandEntries() {
        String entries =
                IntStream.range(0, 1000).mapToObj("  env-%d: *web\n"::formatted).collect(Collectors.joining());
        assertThat(StackConfig.parse(Stacks.raw("x:web: &web {steps: [nginx]}\nenvironments:\n" + entries))
                        .environments())
                .hasSize(1000);
    }

    @Test
    void aMapGivenAsJsonTextIsTheSameMap() {
        assertThat(parse("""
                        config:
                          environments: '{"shop": {"steps": "nginx", "timeout": "5m"}, "blog": {"steps": "nginx", "timeout": "1h"}}'
                        """)).isEqualTo(parse(CLEAN));
    }

    @Test
    void anEmptyEntryAndANameOfDigitsAreEnvironments() {
        assertThat(StackConfig.parse(Stacks.raw("defaults: {steps: nginx}\nenvironments:\n  12345:\n"))
                        .environments())
                .singleElement()
                .satisfies(entry ->
                        assertThat(entry.existing().orElseThrow().name()).isEqualTo("12345"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"0123", "1.10", "1e3", "0x1F", "1_000", "+5", "2026-01-01", "12345678901234567890123"})
    void refusesAValueThatPulumiWouldRewriteUnlessItIsQuoted(String name) {
        assertThatThrownBy(() -> Stacks.raw("environments:\n  a: {autoScalingGroup: " + name + "}"))
                .hasMessageContainingAll("line 3", name, "put it in quotes");
        assertThat(Stacks.raw("environments:\n  a: {autoScalingGroup: '" + name + "'}")
                        .values()
                        .toString())
                .contains(name);
    }

    @Test
    void anEncryptedLineBecomesAPlaceholderAndAnEncryptedNameIsRefused() {
        Environment shop = StackConfig.parse(
                        Stacks.raw("environments: {shop: {steps: nginx, after: [{secure: 'v1:abc'}]}}"))
                .environments()
                .get(0);

        assertThat(shop.settings().secret()).isTrue();
        assertThat(shop.spec().after()).containsExactly(StepReader.SECRET_LINE);
        assertThatThrownBy(() -> StackConfig.parse(
                        Stacks.raw("environments: {a: {steps: nginx, autoScalingGroup: {secure: 'v1:abc'}}}")))
                .hasMessageContaining("environments.a.autoScalingGroup: is encrypted")
                .hasMessageNotContaining("v1:abc");
    }

    @Test
    void namesTheLineOfABrokenFileWithoutQuotingIt() {
        assertThatThrownBy(() -> parse("config:\n  a:b: hunter2: x\n"))
                .hasMessageContaining("f.yaml, line 2")
                .hasMessageNotContaining("hunter2");
        assertThatThrownBy(() -> parse(CLEAN + "    shop: {}\n")).hasMessageContaining("line 5: shop is given twice");
        assertThatThrownBy(() -> parse("")).hasMessageContaining("environments: is missing: add it under `config:`");
    }

    @Test
    void refusesInputPastItsLimits() {
        String bomb = IntStream.range(1, 30)
                .mapToObj(i -> "x:a%d: &a%d [*a%d, *a%d, *a%d]\n".formatted(i, i, i - 1, i - 1, i - 1))
                .collect(Collectors.joining("", "x:a0: &a0 [x]\n", "environments: *a29"));

        assertThatThrownBy(() -> Stacks.raw(bomb)).hasMessageContaining("200,000 values");
        assertThatThrownBy(() -> Stacks.raw("environments: &a {b: *a}")).hasMessageContaining("50 levels");
        assertThatThrownBy(() -> Stacks.raw("environments: " + "[".repeat(5000)))
                .hasMessageContaining("50 deep");
        assertThatThrownBy(() -> parse(CLEAN + "#".repeat(1 << 20))).hasMessageContaining("larger than 1 MiB");
        assertThatThrownBy(() -> StackConfig.parse(Stacks.raw(Stacks.fleet(5001, "shared"))))
                .hasMessageContaining("5,000");
    }

    @Test
    void warnsOfMoreConfigThanPulumiCanPassOn() {
        assertThat(Stacks.raw(Stacks.fleet(1000, "shared")).sizeWarning()).isEmpty();
        assertThat(Stacks.raw(Stacks.fleet(3000, "shared")).sizeWarning().orElseThrow())
                .contains("128 KiB");
    }

    @Provide
    Arbitrary<String> values() {
        Arbitrary<String> leaves = Arbitraries.of(
                "nginx",
                "process",
                "''",
                "~",
                "5",
                "-1",
                "1.5",
                "true",
                "10m",
                "9999999999999999h",
                "PT-1S",
                "/run/a",
                "' '",
                "\"\\0\"",
                "'*'");
        List<String> keys = Stream.of(
                        Keys.ENVIRONMENT.names(),
                        Keys.NEW_GROUP.names(),
                        Keys.BACKLOG.names(),
                        Keys.DISCOVERY_RULE.names(),
                        List.of("type", "pidFile", "match", "port", "unit", "quiet", "secure"))
                .flatMap(List::stream)
                .toList();
        return Arbitraries.recursive(
                () -> leaves,
                inner -> Arbitraries.oneOf(
                        leaves,
                        inner.list().ofMaxSize(2).map(Object::toString),
                        Arbitraries.maps(Arbitraries.of(keys), inner)
                                .ofMaxSize(4)
                                .map(map -> map.toString().replace("=", ": "))),
                3);
    }

    @Property(tries = 1500, seed = "7")
    void anyShapeIsReadOrRefusedWithAPlaceAndNeverCrashes(
            @ForAll("values") String entry, @ForAll("values") String rule) {
        try {
            StackConfig config = StackConfig.parse(
                    Stacks.raw("defaults: {steps: nginx}\nenvironments: {shop: " + entry + "}\ndiscover: " + rule));
            assertThat(config.environments().get(0).spec().steps()).isNotEmpty();
        } catch (ConfigException e) {
            assertThat(e.problems())
                    .allMatch(problem -> problem.startsWith("environments.shop") || problem.startsWith("discover"));
        }
    }

    @Test
    void aCharacterThatLooksRightAndIsNotIsNamed() {
        assertThatThrownBy(() -> Stacks.raw("defaults:\n  timeout:\u00a010m\n  steps: nginx"))
                .hasMessageContaining("Line 3 has a no-break space");
        assertThatThrownBy(() -> StackConfig.parse(Stacks.raw("environments: {shop: {tags: {team: Cafe\u0301}}}")))
                .hasMessageContaining("has an accent or mark that is stored apart from its letter");
    }
}
