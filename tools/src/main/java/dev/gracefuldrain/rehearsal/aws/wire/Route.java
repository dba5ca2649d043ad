package dev.gracefuldrain.rehearsal.aws.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Where a REST action is found, like {@code GET /2015-03-31/functions/{FunctionName}}. */
record Route(Service service, String action, String template) {
    /** The values of the template's names, if the request is for this route. */
    Optional<Map<String, String>> match(String method, String rawPath) {
        Splitter segments = Splitter.on('/').omitEmptyStrings();
        List<String> wanted = segments.splitToList(template);
        List<String> given = segments.splitToList(method + " " + rawPath);
        if (wanted.size() != given.size()) {
            return Optional.empty();
        }
        Map<String, String> values = new HashMap<>();
        for (int i = 0; i < wanted.size(); i++) {
            if (wanted.get(i).startsWith("{")) {
                values.put(CharMatcher.anyOf("{}").trimFrom(wanted.get(i)), URLDecoder.decode(given.get(i), UTF_8));
            } else if (!wanted.get(i).equals(given.get(i))) {
                return Optional.empty();
            }
        }
        return Optional.of(values);
    }
}
