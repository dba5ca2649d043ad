package dev.gracefuldrain.rehearsal.aws.wire;

import java.util.function.Predicate;

/**
 * A way for an action to go wrong.
 *
 * @param action an API action's name, or {@code *} for every signed call
 * @param times how many calls it strikes
 */
public record Fault(Kind kind, String action, Predicate<Call> condition, int times) {
    public enum Kind {
        THROTTLE,
        SERVER_ERROR,
        /** No reply and no effect, until the fault is removed. */
        HANG,
        DENY,
        /** The action takes effect, and the connection drops before the reply. */
        LOST_REPLY
    }

    public static Fault throttle(String action) {
        return of(Kind.THROTTLE, action);
    }

    public static Fault serverError(String action) {
        return of(Kind.SERVER_ERROR, action);
    }

    public static Fault hang(String action) {
        return of(Kind.HANG, action);
    }

    public static Fault deny(String action) {
        return of(Kind.DENY, action);
    }

    public static Fault lostReply(String action) {
        return of(Kind.LOST_REPLY, action);
    }

    /** Strikes every call of the action. */
    public static Fault of(Kind kind, String action) {
        return new Fault(kind, action, call -> true, Integer.MAX_VALUE);
    }

    public Fault times(int count) {
        return new Fault(kind, action, condition, count);
    }

    public Fault when(Predicate<Call> test) {
        return new Fault(kind, action, condition.and(test), times);
    }

    /** Only calls from this instance or function. */
    public Fault from(String caller) {
        return when(call -> call.caller().equals(caller));
    }

    boolean appliesTo(Call call) {
        boolean named = action.equals("*") ? !call.service().equals("imds") : action.equals(call.action());
        return named && condition.test(call);
    }
}
