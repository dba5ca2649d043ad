package dev.gracefuldrain.shapes;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Several histories, one after another on the same instance, since to start one costs more than a history does. */
public record HistoryTrial(int seed, WorkerHome home, List<History> histories) {
    /** How a history that kept the promise went. */
    public enum Course {
        REFUSED,
        ACCEPTED
    }

    /** An endless list of trials. A worker with no handler is waited for without end, so it gets no scale-in. */
    public static Stream<HistoryTrial> all(int historiesEach) {
        return Stream.iterate(0, seed -> seed + 1).map(seed -> {
            WorkerHome home = List.of(WorkerHome.values()).get(seed % WorkerHome.values().length);
            Random random = new Random(new SplittableRandom(seed).nextLong());
            List<History> histories = new ArrayList<>();
            for (int left = historiesEach; left > 0; left--) {
                histories.add(History.random(random, left == 1 && home.mustBeAccepted()));
            }
            return new HistoryTrial(seed, home, List.copyOf(histories));
        });
    }

    /** Reports each history as it ends, and throws at the first that breaks the promise. */
    public void run(BiConsumer<History, Course> report) {
        try (Host host = Host.withSystemd()) {
            HistoryPlayer player = new HistoryPlayer(host, home);
            for (History history : histories) {
                try {
                    report.accept(history, player.play(history));
                } catch (IllegalStateException | AssertionError e) {
                    throw new AssertionError(this + " " + history + ": " + e.getMessage() + "\n" + player.log(), e);
                }
            }
        }
    }

    @Override
    public String toString() {
        return "seed " + seed + ", " + Shape.word(home);
    }
}
