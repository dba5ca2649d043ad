package dev.gracefuldrain.dispatcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import software.amazon.awssdk.regions.Region;

/** Publishes an outcome as a custom notification, the only free-form message that AWS's chat integration forwards. */
record SnsNotifier(Connection connection, Settings settings, Optional<String> ownLogGroup) implements Notifier {
    /** The wait is short, because the instance is released only after the publish. */
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private static final String PLAIN_WORD = "\\w[\\w.-]*";

    @Override
    public void publish(EnrolledInstance enrolled, Ending ending) {
        AlertRoute route = settings.routeOf(enrolled.environment());
        Optional<String> first = route.topic().or(settings::alarmTopic);
        try {
            first.ifPresent(topic -> publish(topic, route, enrolled, ending));
        } catch (AwsFailure failure) {
            // A team's topic can be deleted or locked without us, and someone must still hear of the lost work.
            if (!first.equals(settings.alarmTopic())) {
                settings.alarmTopic().ifPresent(topic -> publish(topic, route, enrolled, ending));
            }
            throw failure;
        }
    }

    private void publish(String topic, AlertRoute route, EnrolledInstance enrolled, Ending ending) {
        // A subject must be short and ASCII, which an environment's key need not be.
        String title = "graceful-drain: " + ending.outcome() + " on " + enrolled.instance();
        Map<String, String> request =
                new HashMap<>(Map.of("TopicArn", topic, "Subject", title, "Message", message(title, enrolled, ending)));
        Map<String, String> attributes = new TreeMap<>(route.attributes());
        attributes.put("environment", enrolled.environment().key());
        attributes.put("outcome", ending.outcome().toString());
        int number = 0;
        for (Map.Entry<String, String> attribute : attributes.entrySet()) {
            number++;
            String entry = "MessageAttributes.entry." + number;
            request.put(entry + ".Name", attribute.getKey());
            request.put(entry + ".Value.DataType", "String");
            request.put(entry + ".Value.StringValue", attribute.getValue().replaceAll("\\p{Cntrl}", "?"));
        }
        Region region = Region.of(topic.split(":", -1)[3]);
        Calls.query(connection.query("sns", "2010-03-31", region, Connection.http(PATIENCE)), "Publish", request);
    }

    private String message(String title, EnrolledInstance enrolled, Ending ending) {
        String description = String.join(
                "\n",
                "*Account:* " + settings.account().map(id -> id + ", ").orElse("")
                        + connection.region().id(),
                "*Environment:* " + escape(enrolled.environment().key()),
                "*Instance:* " + enrolled.instance(),
                "*Group:* " + escape(enrolled.group()),
                escape(ending.reason()),
                "*Next:* " + ending.outcome().nextStep(),
                "*Its story:* `" + statusCommand(enrolled) + "`",
                "<" + logLink(enrolled, ending) + "|Open the log>");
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
                        enrolled.instance(),
                        "summary",
                        title,
                        "relatedResources",
                        List.of(enrolled.instance()),
                        "additionalContext",
                        Map.of(
                                "stack",
                                settings.scope(),
                                "environment",
                                enrolled.environment().key(),
                                "outcome",
                                ending.outcome()))));
    }

    /** A person pastes this into a shell, so a name that would need quotes is left out or replaced by the stack's id. */
    private String statusCommand(EnrolledInstance enrolled) {
        String key = enrolled.environment().key();
        String stack = settings.routeOf(enrolled.environment()).attributes().getOrDefault("stack", "");
        return "graceful-drain status " + enrolled.instance() + " --from-aws --region "
                + connection.region().id() + " --stack " + (stack.matches(PLAIN_WORD) ? stack : settings.scope())
                + (key.matches(PLAIN_WORD) ? " --env " + key : "");
    }

    /** Links to the script's output if CloudWatch Logs has it, and otherwise to the dispatcher's own lines about the instance. */
    private String logLink(EnrolledInstance enrolled, Ending ending) {
        String region = connection.region().id();
        String console = region.startsWith("cn-")
                ? "console.amazonaws.cn"
                : region.startsWith("us-gov-") ? "console.amazonaws-us-gov.com" : region + ".console.aws.amazon.com";
        Optional<String> scriptLog = ending.command()
                .filter(run -> run.started() && enrolled.environment().scriptLogs())
                .flatMap(run -> settings.outputLogGroup()
                        .map(group -> "/log-group/" + fragment(group) + "/log-events/"
                                + fragment(run.command().id() + "/" + enrolled.instance() + "/drain/stdout")));
        Optional<String> ownLog = ownLogGroup.map(group -> "/log-group/" + fragment(group)
                + "/log-events$3FfilterPattern$3D" + fragment('"' + enrolled.instance() + '"'));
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
