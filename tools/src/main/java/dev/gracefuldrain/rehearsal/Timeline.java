package dev.gracefuldrain.rehearsal;

import dev.gracefuldrain.rehearsal.result.Moment;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/** One environment's moments. Any thread may add one. The listener is called on the scenario's own thread. */
final class Timeline {
    private static final Duration SETTLING = Duration.ofMillis(250);

    private final Consumer<Moment> listener;
    private final List<Moment> moments = new ArrayList<>();
    private final List<Moment> unshown = new ArrayList<>();
    private Instant origin = Instant.now();

    Timeline(Consumer<Moment> listener) {
        this.listener = listener;
    }

    /** Makes now the zero, unless something has happened already. */
    synchronized void begin() {
        if (moments.isEmpty()) {
            origin = Instant.now();
        }
    }

    synchronized double seconds(Instant at) {
        return Duration.between(origin, at).toMillis() / 1000.0;
    }

    void add(Moment.Kind kind, String text) {
        add(Instant.now(), kind, text);
    }

    synchronized void add(Instant at, Moment.Kind kind, String text) {
        Moment moment = new Moment(seconds(at), kind, text);
        moments.add(moment);
        unshown.add(moment);
    }

    /** Passes on what is new, once it is old enough that nothing earlier is likely to follow. */
    void show() {
        showUntil(seconds(Instant.now().minus(SETTLING)));
    }

    void showAll() {
        showUntil(Double.MAX_VALUE);
    }

    private void showUntil(double seconds) {
        List<Moment> due;
        synchronized (this) {
            due = sorted(unshown).stream()
                    .filter(moment -> moment.seconds() <= seconds)
                    .toList();
            unshown.removeAll(due);
        }
        due.forEach(listener);
    }

    synchronized List<Moment> moments() {
        return sorted(moments);
    }

    private static List<Moment> sorted(List<Moment> some) {
        return some.stream().sorted(Comparator.comparingDouble(Moment::seconds)).toList();
    }
}
