package dev.gracefuldrain.dispatcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import software.amazon.awssdk.regions.Region;

/** Publishes an outcome as a custom notification, the only free-form message that AWS's chat integration forwards. */
final class SnsNotifier implements Notifier {
    /** Short, because the instance's release waits for the publish. */
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private final Connection connection;
    private final Settings settings;
    private final Optional<String> ownLogGroup;

    SnsNotifier(Connection connection, Settings settings, Optional<String> ownLogGroup) {
        this.connection = connection;
        this.settings = settings;
        this.ownLogGroup = ownLogGroup;
    }

    @Override
    public void publish(Target target, Ending ending) {
        settings.alarmTopic().ifPresent(topic -> {
            Region topicRegion = Region.of(topic.split(":", -1)[3]);
            // A subject must be short and ASCII, which an environment's key need not be.
            String title = "graceful-drain: " + ending.outcome() + " on " + target.instance();
            new QueryApi(connection, "sns", "2010-03-31", topicRegion, Connection.http(PATIENCE))
                    .call(
                            "Publish",
                            Map.of("TopicArn", topic, "Subject", title, "Message", message(title, target, ending)));
        });
    }

    private String message(String title, Target target, Ending ending) {
        String description = String.join(
                "\n",
                "*Environment:* " + escape(target.environment().key()),
                "*Instance:* " + target.instance(),
                "*Group:* " + escape(target.group()),
                escape(ending.reason()),
                "<" + logLink(target, ending) + "|Open the log>");
        return Json.write(Map.of(
                "version",
                "1.0",
                "source",
                "custom",
                "content",
                Map.of("textType", "client-markdown", "title", title, "description", description),
                "metadata",
                Map.of(
                        "threadId",
                        target.instance(),
                        "summary",
                        title,
                        "relatedResources",
                        List.of(target.instance()),
                        "additionalContext",
                        Map.of(
                                "stack",
                                settings.scope(),
                                "environment",
                                target.environment().key(),
                                "outcome",
                                ending.outcome()))));
    }

    /** The script's output if it ran, and otherwise the dispatcher's own lines about the instance. */
    private String logLink(Target target, Ending ending) {
        String region = connection.region().id();
        String console = region.startsWith("cn-")
                ? "console.amazonaws.cn"
                : region.startsWith("us-gov-") ? "console.amazonaws-us-gov.com" : region + ".console.aws.amazon.com";
        Optional<String> scriptLog = ending.command()
                .filter(Run::started)
                .flatMap(run -> settings.outputLogGroup()
                        .map(group -> "/log-group/" + fragment(group) + "/log-events/"
                                + fragment(run.command().id() + "/" + target.instance() + "/drain/stdout")));
        Optional<String> ownLog = ownLogGroup.map(group -> "/log-group/" + fragment(group)
                + "/log-events$3FfilterPattern$3D" + fragment('"' + target.instance() + '"'));
        return "https://" + console + "/cloudwatch/home?region=" + region + "#logsV2:log-groups"
                + scriptLog.or(() -> ownLog).orElse("");
    }

    /** The console encodes twice, and writes $ for the second %. */
    private static String fragment(String text) {
        return URLEncoder.encode(text, UTF_8).replace("%", "$25");
    }

    /** Keeps a name or a script's words from becoming a link or a mention. */
    private static String escape(String text) {
        return text.replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("@", "@\u200b")
                .replaceAll("\\p{Cntrl}", " ");
    }
}
