package dev.gracefuldrain.rehearsal.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.rehearsal.result.Check;
import dev.gracefuldrain.rehearsal.result.EnvironmentResult;
import dev.gracefuldrain.rehearsal.result.JobSpan;
import dev.gracefuldrain.rehearsal.result.Moment;
import dev.gracefuldrain.rehearsal.result.Moment.Kind;
import dev.gracefuldrain.rehearsal.result.Results;
import dev.gracefuldrain.rehearsal.result.Verdict;
import dev.gracefuldrain.rehearsal.workload.JobState;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class HtmlReportTest {
    private static EnvironmentResult result(String text, JobState fate, double end, Moment... timeline) {
        return new EnvironmentResult(
                text,
                Verdict.PASSED,
                text,
                List.of(),
                List.of(),
                null,
                List.of(new Check(true, text)),
                List.of(new JobSpan(text, true, fate, 0, 0.0, end, 1)),
                List.of(timeline),
                List.of(text),
                null);
    }

    private static String page(String text) {
        EnvironmentResult drained = result(
                text,
                JobState.FINISHED,
                8,
                new Moment(2, Kind.SCALE_IN, text),
                new Moment(2, Kind.HELD, text),
                new Moment(3, Kind.HEARTBEAT, text),
                new Moment(3, Kind.QUIET, text),
                new Moment(8, Kind.RELEASED, text));
        EnvironmentResult undrained = result(text, JobState.LOST, 2, new Moment(2, Kind.POWERED_OFF, text));
        return HtmlReport.of(new Results(
                "scale-in",
                List.of(
                        drained.comparedWith(undrained),
                        EnvironmentResult.notRun("jobs", Verdict.SKIPPED, "needs ruby-sidekiq"))));
    }

    private static double width(String page, String style) {
        return Double.parseDouble(Pattern.compile("<rect class=\"" + style + "\"[^>]* width=\"([\\d.]+)\"")
                .matcher(page)
                .results()
                .findFirst()
                .orElseThrow()
                .group(1));
    }

    @Test
    void drawsBothScaleInsOnOneTimeAxis() {
        String page = page("shop");

        assertThat(width(page, "bad") * 4).isEqualTo(width(page, "good"));
        assertThat(width(page, "held")).isEqualTo(width(page, "good") * 6 / 8);
        assertThat(page)
                .contains(
                        ">quiet<",
                        ">released<",
                        ">killed<",
                        "<circle class=\"heartbeat\"",
                        ">lost<",
                        "needs ruby-sidekiq");
    }

    @Test
    void usersTextStaysTextAndThePageLoadsNothing() {
        assertThat(page("\"><script>alert(1)</script>%s"))
                .contains("&quot;&gt;&lt;script&gt;alert(1)&lt;/script&gt;%s")
                .doesNotContain("<script", "src=", "href=", "url(", "@import");
    }
}
