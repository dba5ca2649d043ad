package dev.gracefuldrain.spec;

/** A setting that cannot work. The message names the setting, its value and the fix. */
public final class InvalidValueException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    private final String key;
    private final String value;
    private final String complaint;

    /** The complaint reads on from the value: {@code ("port", "0", "is not a port: use 1 to 65535")}. */
    public InvalidValueException(String key, String value, String complaint) {
        super(key + ": " + Text.show(value) + " " + complaint);
        this.key = key;
        this.value = value;
        this.complaint = complaint;
    }

    public String key() {
        return key;
    }

    public String value() {
        return value;
    }

    /** What is wrong and how to fix it, without the value, which may be a secret. */
    public String complaint() {
        return complaint;
    }
}
