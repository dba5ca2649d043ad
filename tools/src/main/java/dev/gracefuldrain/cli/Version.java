package dev.gracefuldrain.cli;

import dev.gracefuldrain.codegen.ScriptProgram;
import picocli.CommandLine.IVersionProvider;

final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
        return new String[] {"graceful-drain " + ScriptProgram.version()};
    }
}
