package dev.gracefuldrain.cli;

import com.google.common.base.CharMatcher;
import dev.gracefuldrain.rehearsal.RehearsalListener;
import dev.gracefuldrain.rehearsal.result.Check;
import dev.gracefuldrain.rehearsal.result.EnvironmentResult;
import dev.gracefuldrain.rehearsal.result.Moment;
import dev.gracefuldrain.rehearsal.result.Results;
import dev.gracefuldrain.rehearsal.result.Verdict;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.stream.Collectors;
import picocli.CommandLine.Help.Ansi;

/** Shows a rehearsal to a person. A large one gets a line for each environment, and details only where it failed. */
final class RehearsalPrinter implements RehearsalListener {
    private static final int MOST_IN_DETAIL = 10;

    private final PrintWriter out;
    private final Ansi ansi;
    private final int total;
    private final int keyWidth;
    private int done;

    RehearsalPrinter(PrintWriter out, Ansi ansi, List<String> keys) {
        this.out = out;
        this.ansi = ansi;
        total = keys.size();
        keyWidth = keys.stream().mapToInt(String::length).max().orElse(1);
    }

    void begin(String scenario, int parallel) {
        print("Rehearsing %s on %s, in a local AWS%s. Nothing leaves this machine."
                .formatted(
                        scenario,
                        Screen.count(total, "environment"),
                        total > parallel ? ", " + parallel + " at a time" : ""));
        print("");
    }

    @Override
    public synchronized void saw(String key, Moment moment) {
        if (total <= MOST_IN_DETAIL) {
            print(line(key, moment));
        }
    }

    @Override
    public synchronized void finished(EnvironmentResult result) {
        done++;
        if (total > MOST_IN_DETAIL) {
            print("[" + done + "/" + total + "] " + headline(result));
        }
    }

    void end(Results results) {
        for (EnvironmentResult result : results.environments()) {
            if (total <= MOST_IN_DETAIL || result.verdict() == Verdict.FAILED) {
                detail(result);
            }
        }
        print("");
        if (total > MOST_IN_DETAIL) {
            results.environments().stream()
                    .flatMap(result -> result.notes().stream())
                    .collect(Collectors.groupingBy(note -> note, TreeMap::new, Collectors.counting()))
                    .forEach((note, count) -> print("note, for " + count + " of them: " + note));
        }
        long passed = results.count(Verdict.PASSED);
        long failed = results.count(Verdict.FAILED);
        print("%d passed, %d failed, %d skipped.%s"
                .formatted(
                        passed,
                        failed,
                        results.count(Verdict.SKIPPED),
                        passed + failed == 0 ? " Nothing was rehearsed." : ""));
    }

    private void detail(EnvironmentResult result) {
        print("");
        if (total > MOST_IN_DETAIL) {
            result.timeline().forEach(moment -> print(line(result.key(), moment)));
        }
        print(headline(result));
        for (Check check : result.checks()) {
            if (check.passed()) {
                print("  " + styled("ok", Ansi.Style.fg_green) + "    " + plain(check.text()));
            } else if (!check.text().equals(result.summary())) {
                print("  " + styled("not", Ansi.Style.fg_red) + "   " + plain(check.text()));
            }
        }
        EnvironmentResult without = result.withoutDrain();
        if (without != null) {
            print("  " + styled("but", Ansi.Style.fg_yellow) + "   " + plain(without.summary()));
        }
        result.notes().forEach(note -> print("  " + styled("note", Ansi.Style.fg_yellow) + "  " + note));
    }

    private String headline(EnvironmentResult result) {
        Ansi.Style style =
                switch (result.verdict()) {
                    case PASSED -> Ansi.Style.fg_green;
                    case FAILED -> Ansi.Style.fg_red;
                    case SKIPPED -> Ansi.Style.fg_yellow;
                };
        return styled(result.verdict().name(), style) + " " + result.key() + ": " + plain(result.summary());
    }

    private String line(String key, Moment moment) {
        String text = plain(moment.text());
        String shown =
                switch (moment.kind()) {
                    case SCRIPT -> styled("| " + text, Ansi.Style.faint);
                    case FAULT, TIME_SKIPPED -> styled(text, Ansi.Style.fg_yellow);
                    case PROBLEM -> styled(text, Ansi.Style.fg_red);
                    case JOB_STARTED, JOB_ENDED, RELEASED -> styled(text, Ansi.Style.bold);
                    default -> text;
                };
        return String.format(Locale.ROOT, "%-" + keyWidth + "s %6.2f s  %s", key, moment.seconds(), shown);
    }

    /** This avoids picocli's markup, which would take users' text for formatting. */
    private String styled(String text, Ansi.Style style) {
        return ansi.enabled() ? style.on() + text + Ansi.Style.reset.on() : text;
    }

    private static String plain(String text) {
        return CharMatcher.javaIsoControl().replaceFrom(text, ' ');
    }

    private void print(String line) {
        out.println(line);
        out.flush();
    }
}
