package dev.gracefuldrain.rehearsal.aws.wire;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;

/** The faults in force. The earliest one that applies strikes a call. */
public final class Faults {
    private final List<Injected> injected = new ArrayList<>();

    /** A fault in force. */
    public final class Injected {
        private final Fault fault;
        private final CountDownLatch removed = new CountDownLatch(1);
        private int strikes;

        private Injected(Fault fault) {
            this.fault = fault;
        }

        public Fault.Kind kind() {
            return fault.kind();
        }

        /** How many calls it has struck. */
        public int strikes() {
            synchronized (Faults.this) {
                return strikes;
            }
        }

        /** Also drops the connections that it left hanging. */
        public void remove() {
            synchronized (Faults.this) {
                injected.remove(this);
            }
            removed.countDown();
        }

        /** Blocks until the fault is removed or the account is closed. */
        public void hang() {
            try {
                removed.await();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    public synchronized Injected add(Fault fault) {
        Injected added = new Injected(fault);
        injected.add(added);
        return added;
    }

    public synchronized void clear() {
        List.copyOf(injected).forEach(Injected::remove);
    }

    /** The fault that strikes this call, counting the strike. */
    public synchronized Optional<Injected> strike(Call call) {
        Optional<Injected> found = injected.stream()
                .filter(each -> each.strikes < each.fault.times() && each.fault.appliesTo(call))
                .findFirst();
        found.ifPresent(each -> each.strikes++);
        return found;
    }
}
