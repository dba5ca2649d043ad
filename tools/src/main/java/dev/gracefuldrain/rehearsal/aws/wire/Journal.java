package dev.gracefuldrain.rehearsal.aws.wire;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Every call so far. A call is in it before its caller has the reply. */
public final class Journal {
    private final List<Call> calls = new ArrayList<>();
    private final List<Consumer<Call>> listeners = new CopyOnWriteArrayList<>();

    public void record(Call call) {
        listeners.forEach(listener -> listener.accept(call));
        synchronized (this) {
            calls.add(call);
        }
    }

    public void onCall(Consumer<Call> listener) {
        listeners.add(listener);
    }

    public synchronized List<Call> calls() {
        return List.copyOf(calls);
    }

    public List<Call> calls(String action) {
        return calls().stream().filter(call -> call.action().equals(action)).toList();
    }
}
