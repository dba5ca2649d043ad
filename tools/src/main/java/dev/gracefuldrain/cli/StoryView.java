package dev.gracefuldrain.cli;

import com.google.common.base.Strings;
import dev.gracefuldrain.operations.drains.Event;
import dev.gracefuldrain.operations.drains.Story;
import java.util.List;

/** One instance's story as text. It ends with what a person at a terminal needs first. */
record StoryView(Screen screen) {
    private static final int WORD = 12;

    void show(Story story) {
        screen.line(story.instance() + " of " + story.environment() + ": "
                + story.lifecycleState().orElse("no longer in its group"));
        if (!story.timeline().isEmpty()) {
            screen.line("");
            story.timeline().forEach(this::event);
        }
        list("What ran:", story.services());
        list("How it ended:", story.endings());
        screen.line("");
        story.unknown().forEach(problem -> field("Unknown", problem));
        story.outcome()
                .ifPresent(outcome ->
                        field("Outcome", outcome + ". " + story.reason().orElse("")));
        story.hold()
                .ifPresent(hold -> field(
                        "State",
                        hold.state() + ": " + hold.state().meaning()
                                + hold.deadline()
                                        .map(time -> ". Its deadline is " + Screen.time(time))
                                        .orElse("")));
        if (!story.heldBy().isEmpty()) {
            field(story.heldBy().size() == 1 ? "Held by" : "Hooks", String.join(", ", story.heldBy()));
        }
        field("Next", story.nextStep());
    }

    void event(Event event) {
        screen.line(Screen.time(event.time()) + "  " + Strings.padEnd(event.source(), WORD, ' ') + event.text());
    }

    private void list(String heading, List<String> lines) {
        if (!lines.isEmpty()) {
            screen.line("");
            screen.line(heading);
            lines.forEach(line -> screen.line("  " + line));
        }
    }

    private void field(String name, String text) {
        screen.line(Strings.padEnd(name + ":", WORD - 2, ' ') + text);
    }
}
