package dev.gracefuldrain.rehearsal.workload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.InstanceOptions;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.testing.Instances;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RegexExampleTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "celery .*worker",
                "^/usr/bin/python3?(\\.[0-9]+)? -m celery( |$)",
                "(^|/)gunicorn: master \\[[^]]+\\]",
                "^puma [[:digit:]]+\\.[[:digit:]]{2,3} \\(tcp://[^ ]*\\)$",
                "\\bjava\\b.*\\<app\\.jar\\>",
                "^(resque|que)-\\w+\\s+\\1$",
                "[]a-c\\-]x{0}y{,2}[^[:alnum:][:space:]/]",
                "^$|ワーカー[一二]+",
                "it's \"\\$\\(quoted\\)\""
            })
    void bashMatchesTheExample(String regex) {
        try (LocalInstance instance = Instances.start(InstanceOptions.defaults())) {
            String example = RegexExample.of(regex);

            assertThat(example).isNotEmpty();
            assertThat(instance.run(Command.shell("[[ $1 =~ $2 ]]", example, regex))
                            .exitCode())
                    .as(example)
                    .isZero();
        }
    }
}
