package dev.gracefuldrain.operations.drains;

import java.util.List;
import java.util.Optional;

/**
 * What has happened to one instance.
 *
 * @param ok false if it is overdue, its outcome alarms or something is unknown
 * @param lifecycleState absent once it has left its group
 * @param hold present while it drains or is held
 * @param heldBy the hooks that may still hold it
 * @param outcome of its latest drain, unless that goes on
 * @param services what ran on it, each with its kind and the reason for that
 * @param endings how each worker ended
 */
public record Story(
        boolean ok,
        String instance,
        String environment,
        Optional<String> lifecycleState,
        Optional<Status.Draining> hold,
        List<String> heldBy,
        Optional<String> outcome,
        Optional<String> reason,
        List<Event> timeline,
        List<String> services,
        List<String> endings,
        String nextStep,
        List<String> unknown) {}
