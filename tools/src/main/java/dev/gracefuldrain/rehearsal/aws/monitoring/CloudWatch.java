package dev.gracefuldrain.rehearsal.aws.monitoring;

import dev.gracefuldrain.rehearsal.aws.account.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** The account's metrics and alarms. */
public final class CloudWatch {
    private final List<Datum> data = new ArrayList<>();
    private final Map<String, Alarm> alarms = new ConcurrentHashMap<>();

    /** By name. Live: a change to the map changes the account. */
    public Map<String, Alarm> alarms() {
        return alarms;
    }

    public void put(Metric metric, double value) {
        put(List.of(new Datum(metric, value, Json.object())));
    }

    synchronized void put(List<Datum> more) {
        data.addAll(more);
    }

    public synchronized List<Datum> data() {
        return List.copyOf(data);
    }

    /** The alarms that the chosen values would raise by themselves, in the order of their names. */
    public List<Alarm> raisedBy(Predicate<Datum> chosen) {
        List<Datum> values = data().stream().filter(chosen).toList();
        return new TreeMap<>(alarms)
                .values().stream().filter(alarm -> alarm.isRaisedBy(values)).toList();
    }
}
