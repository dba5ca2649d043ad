package dev.gracefuldrain.operations.init;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableMap;
import com.google.common.io.Resources;
import dev.gracefuldrain.codegen.ScriptProgram;
import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.config.ProjectFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A Pulumi project of the user's own, which runs our program from our library. It has no code. */
public record ProjectFiles(Path folder) {
    /** Each template's name, by the file that is made from it. */
    private static final ImmutableMap<String, String> TEMPLATES = ImmutableMap.of(
            "Pulumi.yaml", "Pulumi.yaml",
            "pom.xml", "pom.xml",
            ".mvn/jvm.config", "jvm.config",
            ".gitignore", "gitignore");

    /** A folder that has this project already gains only another stack. Any other project is left alone. */
    public void check() {
        if (Files.exists(folder) && !Files.isDirectory(folder)) {
            throw new ConfigException("--project: " + folder + " is a file: name a new folder");
        }
        Optional<String> taken = Stream.of("Pulumi.yaml", "Pulumi.yml", "pom.xml", ".mvn/jvm.config")
                .filter(name -> Files.exists(folder.resolve(name), LinkOption.NOFOLLOW_LINKS))
                .findFirst();
        if (taken.isPresent() && !exists()) {
            throw new ConfigException("--project: " + folder.resolve(taken.get())
                    + " belongs to another project, and init" + " overwrites nothing: name a new folder");
        }
    }

    public void write() throws IOException {
        if (exists()) {
            return;
        }
        for (Map.Entry<String, String> template : TEMPLATES.entrySet()) {
            Path file = folder.resolve(template.getKey());
            if (!Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
                String text = Resources.toString(Resources.getResource(ProjectFiles.class, template.getValue()), UTF_8);
                Files.createDirectories(file.toAbsolutePath().getParent());
                Files.writeString(
                        file, text.replace("@version@", ScriptProgram.version()), StandardOpenOption.CREATE_NEW);
            }
        }
    }

    private boolean exists() {
        return ProjectFile.nearest(folder)
                .filter(project -> project.isOurs()
                        && folder.toAbsolutePath()
                                .normalize()
                                .equals(project.file().getParent()))
                .isPresent();
    }
}
