package dev.gracefuldrain.contract;

import java.time.Instant;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One of a group's scaling activities. It stays open for as long as a hook holds its instance. */
public record ScalingActivity(String description, Instant start, Optional<Instant> end) {
    /** Auto Scaling lists the open activities first, and six weeks of finished ones follow. */
    private static final int MOST_FINISHED = 1000;

    private static final Pattern INSTANCE_ID = Pattern.compile("\\bi-\\w+");

    /** Finds each instance's latest activity in a group's listing, and reads no more of the listing than it must. */
    public static Map<String, ScalingActivity> latest(Stream<ScalingActivity> activities, Set<String> instances) {
        Map<String, ScalingActivity> latest = new HashMap<>();
        Iterator<ScalingActivity> listing = activities.iterator();
        int finished = 0;
        while (latest.size() < instances.size() && finished < MOST_FINISHED && listing.hasNext()) {
            ScalingActivity activity = listing.next();
            // No field names the instance, and the status codes differ from the documented ones.
            INSTANCE_ID
                    .matcher(activity.description())
                    .results()
                    .map(MatchResult::group)
                    .filter(instances::contains)
                    .forEach(id -> latest.putIfAbsent(id, activity));
            finished += activity.open() ? 0 : 1;
        }
        return latest;
    }

    public boolean open() {
        return end.isEmpty();
    }

    /** Returns the activity as it was during its hold, to select the commands of a hold that is over. */
    public ScalingActivity reopened() {
        return new ScalingActivity(description, start, Optional.empty());
    }
}
