package dev.gracefuldrain.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import java.io.IOException;
import picocli.CommandLine.IVersionProvider;

/** The version in the pom, which the build writes into a resource. */
final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() throws IOException {
        String version = Resources.toString(Resources.getResource(Version.class, "version.txt"), UTF_8);
        return new String[] {"graceful-drain " + version.strip()};
    }
}
