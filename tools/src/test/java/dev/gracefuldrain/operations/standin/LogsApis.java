package dev.gracefuldrain.operations.standin;

import dev.gracefuldrain.rehearsal.aws.LocalAws;
import dev.gracefuldrain.rehearsal.aws.account.Json;
import dev.gracefuldrain.rehearsal.aws.monitoring.Logs;
import dev.gracefuldrain.rehearsal.aws.wire.AwsError;
import dev.gracefuldrain.rehearsal.aws.wire.Fields;
import dev.gracefuldrain.rehearsal.aws.wire.Protocol;
import dev.gracefuldrain.rehearsal.aws.wire.Request;
import dev.gracefuldrain.rehearsal.aws.wire.Service;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The reads of CloudWatch Logs. */
public final class LogsApis {
    private static final Service LOGS = new Service("logs", Protocol.JSON, "Logs_20140328");
    private static final Pattern FIELD_EQUALS = Pattern.compile("\\{ \\$\\.(\\w+) = \"([\\w-]+)\" }");

    /** A page covers this many events, matching or not, so some pages are empty, as real ones are. */
    private static final int SCANNED = 10;

    private final LocalAws aws;

    public LogsApis(LocalAws aws) {
        this.aws = aws;
        aws.api()
                .add(
                        LOGS,
                        "DescribeLogGroups",
                        request -> request.page(
                                "logGroups",
                                "nextToken",
                                aws.logs().groups().stream()
                                        .filter(name -> name.startsWith(request.text("logGroupNamePrefix")))
                                        .sorted()
                                        .toList(),
                                50,
                                name -> Fields.of("logGroupName", name)
                                        .and("retentionInDays", 30)
                                        .and("kmsKeyId", aws.kms().keyOf(name))));
        aws.api().add(LOGS, "FilterLogEvents", this::filter);
    }

    private Fields filter(Request request) {
        String group = request.text("logGroupName");
        if (!aws.logs().groups().contains(group)) {
            throw new AwsError("ResourceNotFoundException", "The specified log group does not exist.");
        }
        Predicate<String> matches =
                request.optional("filterPattern").map(LogsApis::pattern).orElse(message -> true);
        List<Logs.Event> all = aws.logs().events(group);
        int from = request.number("nextToken", 0, all.size()).orElse(0);
        int to = Math.min(from + SCANNED, all.size());
        List<Fields> found = new ArrayList<>();
        for (int i = from; i < to; i++) {
            Logs.Event event = all.get(i);
            if (event.at().toEpochMilli() >= request.input().path("startTime").asLong()
                    && event.stream()
                            .startsWith(request.optional("logStreamNamePrefix").orElse(""))
                    && matches.test(event.message())) {
                found.add(Fields.of("eventId", group + i)
                        .and("timestamp", event.at().toEpochMilli())
                        .and("message", event.message())
                        .and("logStreamName", event.stream()));
            }
        }
        return Fields.of("events", found)
                .and("nextToken", Optional.of(Integer.toString(to)).filter(token -> to < all.size()));
    }

    private static Predicate<String> pattern(String text) {
        if (text.matches("\"[^\"]+\"")) {
            return message -> message.contains(text.substring(1, text.length() - 1));
        }
        Matcher test = FIELD_EQUALS.matcher(text);
        if (!test.matches()) {
            throw new AwsError("InvalidParameterException", "Invalid filter pattern");
        }
        return message -> Json.parseObject(message)
                .filter(json -> json.path(test.group(1)).asText().equals(test.group(2)))
                .isPresent();
    }
}
