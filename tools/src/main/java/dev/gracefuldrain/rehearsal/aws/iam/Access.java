package dev.gracefuldrain.rehearsal.aws.iam;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What a policy is asked.
 *
 * @param context the request's condition keys, whose letter case does not matter
 * @param principal who asks, for a resource's own policy: a service like {@code events.amazonaws.com}, or an ARN
 */
public record Access(String action, String resource, Map<String, String> context, Optional<String> principal) {
    public Access {
        Map<String, String> keys = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        keys.putAll(context);
        context = Collections.unmodifiableMap(keys);
    }

    public static Access to(String action, String resource) {
        return new Access(action, resource, Map.of(), Optional.empty());
    }

    public Access with(String key, String value) {
        Map<String, String> more = new HashMap<>(context);
        more.put(key, value);
        return new Access(action, resource, more, principal);
    }

    /** The resource's tags, under the global key and under the key of the action's service. */
    public Access withResourceTags(Map<String, String> tags) {
        String service = action.substring(0, action.indexOf(':'));
        Map<String, String> more = new HashMap<>(context);
        tags.forEach((key, value) -> {
            more.put("aws:ResourceTag/" + key, value);
            more.put(service + ":ResourceTag/" + key, value);
        });
        return new Access(action, resource, more, principal);
    }

    public Access by(String who) {
        return new Access(action, resource, context, Optional.of(who));
    }
}
