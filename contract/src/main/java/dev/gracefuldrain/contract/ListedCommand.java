package dev.gracefuldrain.contract;

import java.util.List;

/** A drain command with what ListCommands shows of its progress, which is all but the exit code and the output. */
public record ListedCommand(DrainCommand command, String document, List<String> instances, String status) {
    /** Says whether the script drained. The status of a command for several instances says nothing about one. */
    public boolean succeeded() {
        return instances.size() == 1 && status.equals("Success");
    }

    public CommandRun run() {
        return CommandRun.of(command, status, "", -1, "", "");
    }
}
