package dev.gracefuldrain.shapes;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Things that happen to an instance in service, in their order. A resume follows unless the last is a scale-in. */
public record History(List<Event> events) {
    /** The scripts make about this many calls that could change something. */
    private static final int MOST_CHANGES = 45;

    enum Kind {
        JOB_STARTS,
        JOB_ENDS,
        QUIET,
        RESUME,
        DEPLOY,
        DEPLOY_WITH_THE_TEAMS_HOOKS,
        DEPLOY_THAT_FAILS,
        RESTART,
        REBOOT,
        SCALE_IN
    }

    /** @param killAt before which of its changes the script is killed. It ends by itself at 0, or if it makes fewer */
    record Event(Kind kind, int killAt) {
        @Override
        public String toString() {
            return Shape.word(kind) + (killAt == 0 ? "" : " killed at " + killAt);
        }
    }

    /** Most events matter only during a quiet or a job, so those two come more often. */
    private static final List<Kind> CHOICES = Stream.concat(
                    Stream.of(Kind.values()).filter(kind -> kind != Kind.SCALE_IN),
                    Stream.of(Kind.QUIET, Kind.QUIET, Kind.JOB_STARTS))
            .toList();

    static History random(Random random, boolean endsInAScaleIn) {
        List<Event> events = new ArrayList<>();
        if (random.nextBoolean()) {
            events.add(new Event(Kind.JOB_STARTS, 0));
        }
        for (int left = 2 + random.nextInt(3); left > 0; left--) {
            Kind kind = CHOICES.get(random.nextInt(CHOICES.size()));
            boolean isKilled = kind == Kind.DEPLOY_THAT_FAILS
                    || ((kind == Kind.QUIET || kind == Kind.RESUME) && random.nextInt(3) == 0);
            events.add(new Event(kind, isKilled ? 1 + random.nextInt(MOST_CHANGES) : 0));
        }
        if (endsInAScaleIn) {
            events.add(new Event(Kind.SCALE_IN, 0));
        }
        return new History(List.copyOf(events));
    }

    @Override
    public String toString() {
        return events.toString();
    }
}
