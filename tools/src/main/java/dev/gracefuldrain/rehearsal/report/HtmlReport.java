package dev.gracefuldrain.rehearsal.report;

import com.google.common.base.Ascii;
import dev.gracefuldrain.html.Markup;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import dev.gracefuldrain.rehearsal.result.EnvironmentResult;
import dev.gracefuldrain.rehearsal.result.Results;
import java.util.stream.Stream;

/** The page that {@code rehearse --report} writes. */
public final class HtmlReport {
    private HtmlReport() {}

    public static String of(Results results) {
        return Markup.of(
                        """
                        <!DOCTYPE html>
                        <html lang="en">
                        <meta charset="utf-8">
                        <meta name="viewport" content="width=device-width, initial-scale=1">
                        <title>graceful-drain rehearsal: %s</title>
                        <style>%s</style>
                        <h1>Rehearsal: %s</h1>
                        <p class="legend">Real workloads and the real drain, against a local stand-in for AWS.
                        <span><i class="alive"></i>running</span><span><i class="held"></i>held by the hook</span>
                        <span><i class="heartbeat"></i>heartbeat</span><span><i class="fault"></i>fault or skipped time</span></p>
                        %s
                        </html>
                        """,
                        results.scenario(),
                        new Markup(TextFiles.resource(HtmlReport.class, "report.css")),
                        results.scenario(),
                        Markup.join(results.environments().stream().map(result -> section(result, results.scenario()))))
                .html();
    }

    private static Markup section(EnvironmentResult result, String scenario) {
        EnvironmentResult undrained = result.withoutDrain();
        double seconds =
                Math.max(1, Math.max(Chart.lengthOf(result), undrained == null ? 0 : Chart.lengthOf(undrained)));
        boolean deploy = scenario.equals(Results.DEPLOY);
        String verdict = Ascii.toLowerCase(result.verdict().name());
        return Markup.of(
                "<section><h2>%s <span class=\"verdict %s\">%s</span></h2>%s%s%s</section>",
                result.key(),
                verdict,
                verdict,
                panel(
                        deploy
                                ? "With the hooks"
                                : scenario.equals("without-drain") ? "Without the drain" : "With the drain",
                        result,
                        seconds),
                undrained == null ? Markup.NONE : panel(deploy ? "Without them" : "Without it", undrained, seconds),
                details(result));
    }

    private static Markup panel(String title, EnvironmentResult result, double seconds) {
        return result.timeline().isEmpty()
                ? Markup.of("<p>%s</p>", result.summary())
                : Markup.of("<h3>%s</h3><p>%s</p>%s", title, result.summary(), new Chart(result, seconds).svg());
    }

    private static Markup details(EnvironmentResult result) {
        if (result.timeline().isEmpty()) {
            return Markup.NONE;
        }
        Stream<Markup> checks = result.checks().stream()
                .map(check -> Markup.of("<li>%s: %s</li>", check.passed() ? "ok" : "FAILED", check.text()));
        Stream<Markup> notes = result.notes().stream().map(note -> Markup.of("<li>note: %s</li>", note));
        return Markup.of(
                "<details><summary>Checks and timeline</summary><ul>%s</ul><table>%s</table></details>",
                Markup.join(Stream.concat(checks, notes)),
                Markup.join(result.timeline().stream()
                        .map(moment ->
                                Markup.of("<tr><td>%.2f s</td><td>%s</td></tr>", moment.seconds(), moment.text()))));
    }
}
