package dev.gracefuldrain.config;

import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;

/** Text as it must be written in a stack file to be read back unchanged. */
public final class YamlText {
    private static final String PLAIN = "(?i)(?!(true|false|null)$)[a-z_][\\w.-]*";

    private YamlText() {}

    /** One line of ASCII, quoted unless it is a plain word. */
    public static String scalar(String text) {
        if (text.matches(PLAIN)) {
            return text;
        }
        DumperOptions options = new DumperOptions();
        options.setDefaultScalarStyle(DumperOptions.ScalarStyle.DOUBLE_QUOTED);
        options.setNonPrintableStyle(DumperOptions.NonPrintableStyle.ESCAPE);
        options.setAllowUnicode(false);
        options.setSplitLines(false);
        return new Yaml(options).dump(text).strip();
    }
}
