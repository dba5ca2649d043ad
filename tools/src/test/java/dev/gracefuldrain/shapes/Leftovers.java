package dev.gracefuldrain.shapes;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.gracefuldrain.rehearsal.instance.Await;
import java.time.Duration;

/** The script's own units and journals, none of which may outlast a resume. */
final class Leftovers {
    private static final String LIST = """
            systemctl list-units --all --plain --no-legend 'graceful-drain*'
            find /etc/systemd/system -name 'graceful-drain*'
            ls -d /var/lib/graceful-drain /run/graceful-drain/@quiet/journal 2>/dev/null
            """;

    private Leftovers() {}

    static void awaitNone(Pauses pauses) {
        Await.until(() -> "these to go:\n" + list(pauses) + pauses.timerLog(), Host.PATIENCE, () -> {
            boolean none = list(pauses).isEmpty();
            if (!none) {
                Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(300));
            }
            return none;
        });
    }

    private static String list(Pauses pauses) {
        return pauses.host().app.begin(LIST).await().stdout();
    }
}
