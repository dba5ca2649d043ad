package dev.gracefuldrain.spec;

import java.util.List;
import java.util.Map;

/** Checks on the values that pass through to AWS, so that they fail at preview and not halfway through an update. */
public final class AwsValues {
    private static final List<Integer> RETENTION_DAYS = List.of(
            1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653);
    private static final String TAG_CHARACTER = "[\\p{L}\\p{Z}\\p{N}_.:/=+@-]";
    private static final String TAG_CHARACTERS = "letters, digits, spaces and _ . : / = + - @";
    private static final int MOST_TAGS = 50;

    private AwsValues() {}

    public static String roleName(String name) {
        return Text.matching(
                "attachPolicyToRole",
                name,
                "[\\w+=,.@-]{1,64}",
                "is not a role's name: give the name alone, with no ARN or path");
    }

    public static String rolePath(String path) {
        return Text.matching(
                "rolePath",
                path,
                "/|(?=.{3,512}$)(/[\\w.,+@=-]+){1,255}/",
                "is not an IAM path: start and end it with /, like /platform/");
    }

    public static String permissionsBoundary(String arn) {
        return Text.matching(
                "permissionsBoundary",
                arn,
                "arn:[a-z-]+:iam::(\\d{12}|aws):policy/\\S+",
                "is not a policy's ARN: write it like arn:aws:iam::111122223333:policy/boundary");
    }

    public static String alarmTopic(String arn) {
        return Text.matching(
                "alarmTopic",
                arn,
                "arn:[a-z-]+:sns:[a-z0-9-]+:\\d{12}:[\\w-]{1,256}",
                "is not a standard topic's ARN: write it like arn:aws:sns:us-east-1:111122223333:alerts");
    }

    /** IAM grants rights to a key and not to its alias, and a log group takes nothing but the ARN. */
    public static String kmsKey(String arn) {
        return Text.matching(
                "kmsKey",
                arn,
                "arn:[a-z-]{3,16}:kms:[a-z0-9-]{1,32}:\\d{12}:key/[a-z0-9-]{1,40}",
                "is not a KMS key's ARN: give the key and not an alias, like arn:aws:kms:us-east-1:111122223333:key/KEY-ID");
    }

    public static int logRetentionDays(int days) {
        if (!RETENTION_DAYS.contains(days)) {
            throw new InvalidValueException(
                    "logRetentionDays",
                    Integer.toString(days),
                    "is not a period that CloudWatch Logs offers: use one of " + RETENTION_DAYS);
        }
        return days;
    }

    public static String tag(String key, String value) {
        for (String text : List.of(key, value)) {
            // Text from macOS can look right and still be refused, so the usual message would only puzzle.
            if (text.codePoints().anyMatch(letter -> Character.getType(letter) == Character.NON_SPACING_MARK)) {
                throw new InvalidValueException(
                        "tags",
                        text,
                        "has an accent or mark that is stored apart from its letter, which AWS does not allow in a tag:"
                                + " type it again, or save the file in Unicode's composed form (NFC)");
            }
        }
        Text.matching(
                "tags",
                key,
                "(?i)(?!aws:)" + TAG_CHARACTER + "{1,128}",
                "is not a tag's key: use 1 to 128 " + TAG_CHARACTERS + ", and do not start with aws:");
        return Text.matching(
                "tags", value, TAG_CHARACTER + "{0,256}", "is not a tag's value: use up to 256 " + TAG_CHARACTERS);
    }

    public static Map<String, String> tags(Map<String, String> tags) {
        tags.forEach(AwsValues::tag);
        if (tags.size() > MOST_TAGS) {
            throw new InvalidValueException(
                    "tags", Integer.toString(tags.size()), "are more than a resource can have: keep to 50 in all");
        }
        return Map.copyOf(tags);
    }
}
