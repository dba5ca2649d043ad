package dev.gracefuldrain.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds docs/your-program.md to the API. */
class JavaApiPageTest {
    private static final String BEFORE_THE_CODE = """
            import com.pulumi.aws.Provider;
            import com.pulumi.aws.ProviderArgs;
            import com.pulumi.aws.autoscaling.inputs.GroupLaunchTemplateArgs;
            import com.pulumi.core.Output;
            import com.pulumi.resources.ComponentResourceOptions;
            import dev.gracefuldrain.*;
            import dev.gracefuldrain.spec.*;
            import java.time.Duration;
            import java.util.*;
            class Page { void run(com.pulumi.Context context) {
            """;

    @Test
    void itsCodeCompiles(@TempDir Path folder) throws IOException {
        String code = Pattern.compile("(?ms)^```java\n(.*?)^```")
                .matcher(page())
                .results()
                .map(block -> block.group(1))
                .collect(Collectors.joining());
        Path source = Files.writeString(folder.resolve("Page.java"), BEFORE_THE_CODE + code + "}}");
        StringWriter errors = new StringWriter();
        PrintWriter out = new PrintWriter(errors);

        int status = ToolProvider.findFirst("javac")
                .orElseThrow()
                .run(out, out, "-proc:none", "-cp", System.getProperty("java.class.path"), source.toString());

        assertThat(code).contains("new GracefulDrainComponent(", "new GracefulDrainFleet(");
        assertThat(status).as("%s", errors).isZero();
    }

    private static String page() throws IOException {
        return Files.readString(Path.of("docs/your-program.md"));
    }
}
