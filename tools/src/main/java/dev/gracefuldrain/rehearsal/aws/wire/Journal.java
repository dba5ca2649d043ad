package dev.gracefuldrain.rehearsal.aws.wire;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Every call so far. A call is in it before its caller has the reply. */
public final class Journal {
    private final List<Call> calls = new ArrayList<>();
    private final List<Consumer<Call>> listeners = new CopyOnWriteArrayList<>();

    public void record(Call call) {
        listeners.forEach(listener -> listener.accept(call));
        synchronized (this) {
            calls.add(call);
            notifyAll();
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

    /** The first call, past or to come, that passes the test. */
    public Call await(Predicate<Call> test, Duration limit) throws InterruptedException, TimeoutException {
        return await(test, 1, limit).get(0);
    }

    /** The first {@code count} calls, past or to come, that pass the test. */
    public synchronized List<Call> await(Predicate<Call> test, int count, Duration limit)
            throws InterruptedException, TimeoutException {
        long deadline = System.nanoTime() + limit.toNanos();
        while (true) {
            List<Call> found = calls.stream().filter(test).limit(count).toList();
            long left = deadline - System.nanoTime();
            if (found.size() == count) {
                return found;
            }
            if (left <= 0) {
                throw new TimeoutException("saw " + found.size() + " of " + count + " awaited calls among "
                        + calls.stream()
                                .map(call -> call.action() + " " + call.status())
                                .toList());
            }
            TimeUnit.NANOSECONDS.timedWait(this, left);
        }
    }
}
