package dev.gracefuldrain.rehearsal.report;

import com.google.common.collect.Streams;
import dev.gracefuldrain.html.Markup;
import dev.gracefuldrain.rehearsal.result.EnvironmentResult;
import dev.gracefuldrain.rehearsal.result.JobSpan;
import dev.gracefuldrain.rehearsal.result.Moment;
import dev.gracefuldrain.rehearsal.result.Moment.Kind;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One scale-in or deploy as an SVG: a row for the instance, and a bar for each job.
 *
 * @param seconds the width of the time axis, which two charts share so that they can be compared
 */
record Chart(EnvironmentResult result, double seconds) {
    private static final int WIDTH = 1040;
    private static final int LEFT = 200;
    private static final int RIGHT = 130;
    private static final int TOP = 34;
    private static final int ROW = 28;
    private static final int BAR = 16;
    private static final int MOST_TICKS = 12;

    /** When the last thing happened that a chart draws. */
    static double lengthOf(EnvironmentResult result) {
        return result.timeline().stream().mapToDouble(Moment::seconds).max().orElse(0);
    }

    Markup svg() {
        int bottom = TOP + ROW * (result.jobs().size() + 1);
        return Markup.of(
                "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">%s%s%s%s</svg>",
                WIDTH,
                bottom + 22,
                result.summary(),
                axis(bottom),
                instance(),
                Markup.join(IntStream.range(0, result.jobs().size())
                        .mapToObj(i -> job(result.jobs().get(i), TOP + ROW * (i + 1)))),
                Markup.join(Stream.of(
                        rule(Kind.SCALE_IN, "scale-in", "end", 26, bottom),
                        rule(Kind.DEPLOY, "deploy", "end", 26, bottom),
                        rule(Kind.RESTART, "restart", "start", 12, bottom),
                        rule(Kind.QUIET, "quiet", "start", 26, bottom),
                        rule(
                                moments(Kind.RELEASED).isEmpty() ? Kind.POWERED_OFF : Kind.RELEASED,
                                moments(Kind.HELD).isEmpty() ? "killed" : "released",
                                "start",
                                12,
                                bottom))));
    }

    private Markup axis(int bottom) {
        int step = IntStream.of(1, 2, 5, 10, 30, 60)
                .filter(s -> seconds / s <= MOST_TICKS)
                .findFirst()
                .orElse(300);
        return Markup.join(IntStream.iterate(0, s -> s <= seconds, s -> s + step)
                .mapToObj(s -> Markup.of(
                        "<path class=\"grid\" d=\"M%.1f %dV%d\"/><text class=\"tick\" x=\"%.1f\" y=\"%d\">%d s</text>",
                        x(s), TOP, bottom, x(s), bottom + 16, s)));
    }

    private Markup instance() {
        Stream<Markup> holds = moments(Kind.HELD).stream()
                .map(held -> bar(
                        "held",
                        held.seconds(),
                        firstAfter(held.seconds(), moments(Kind.DEPLOY).isEmpty() ? Kind.RELEASED : Kind.RESTART),
                        TOP));
        Stream<Markup> marks = Stream.of(Kind.HEARTBEAT, Kind.FAULT, Kind.TIME_SKIPPED)
                .flatMap(kind -> moments(kind).stream())
                .map(moment -> Markup.of(
                        "<circle class=\"%s\" cx=\"%.1f\" cy=\"%d\" r=\"4\"><title>%s</title></circle>",
                        moment.kind() == Kind.HEARTBEAT ? "heartbeat" : "fault",
                        x(moment.seconds()),
                        TOP + ROW / 2,
                        moment.text()));
        double lastEnd = moments(Kind.POWERED_OFF).stream()
                .mapToDouble(Moment::seconds)
                .max()
                .orElse(lengthOf(result));
        return Markup.join(
                Streams.concat(Stream.of(label("instance", TOP), bar("alive", 0, lastEnd, TOP)), holds, marks));
    }

    private Markup job(JobSpan job, int y) {
        String style =
                switch (job.state()) {
                    case FINISHED -> "good";
                    case QUEUED, REFUSED, REQUEUED, RUNNING -> "safe";
                    case LOST, DEAD_LETTERED, UNACKNOWLEDGED -> "bad";
                };
        String fate =
                switch (job.state()) {
                    case FINISHED -> "finished";
                    case QUEUED -> "left in the queue";
                    case REFUSED -> "refused";
                    case REQUEUED -> "put back";
                    case RUNNING -> "still running";
                    case LOST -> "lost";
                    case DEAD_LETTERED -> "dead-lettered";
                    case UNACKNOWLEDGED -> "will run twice";
                };
        double start = Objects.requireNonNullElse(job.started(), job.offered());
        double end = job.started() == null ? start : Objects.requireNonNullElse(job.ended(), lengthOf(result));
        return Markup.of(
                "%s%s<text class=\"%s\" x=\"%.1f\" y=\"%d\">%s</text>",
                label(job.workload() + (job.inFlight() ? ": job" : ": new job"), y),
                bar(style, start, end, y),
                style,
                x(end) + 14,
                y + ROW / 2 + 4,
                fate);
    }

    /** A line through all rows at each moment of a kind. The first is labelled. */
    private Markup rule(Kind kind, String name, String anchor, int y, int bottom) {
        List<Moment> moments = moments(kind);
        return Markup.join(Streams.concat(
                moments.stream()
                        .map(m ->
                                Markup.of("<path class=\"rule\" d=\"M%.1f %dV%d\"/>", x(m.seconds()), y - 10, bottom)),
                moments.stream()
                        .limit(1)
                        .map(m -> Markup.of(
                                "<text x=\"%.1f\" y=\"%d\" text-anchor=\"%s\">%s</text>",
                                x(m.seconds()) + (anchor.equals("end") ? -4 : 4), y, anchor, name))));
    }

    private Markup bar(String style, double from, double to, int y) {
        return Markup.of(
                "<rect class=\"%s\" x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" rx=\"3\"/>",
                style, x(from), y + (ROW - BAR) / 2, Math.max(x(to) - x(from), 6), BAR);
    }

    private static Markup label(String text, int y) {
        return Markup.of("<text x=\"0\" y=\"%d\">%s</text>", y + ROW / 2 + 4, text);
    }

    private double firstAfter(double time, Kind kind) {
        return moments(kind).stream()
                .mapToDouble(Moment::seconds)
                .filter(s -> s >= time)
                .findFirst()
                .orElse(lengthOf(result));
    }

    private List<Moment> moments(Kind kind) {
        return result.timeline().stream()
                .filter(moment -> moment.kind() == kind)
                .toList();
    }

    private double x(double time) {
        return LEFT + Math.max(time, 0) / seconds * (WIDTH - LEFT - RIGHT);
    }
}
