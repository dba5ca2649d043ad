package dev.gracefuldrain.catalog;

import static dev.gracefuldrain.catalog.KnownProgram.named;
import static dev.gracefuldrain.catalog.Role.HELPER;

import java.util.List;

/** The programs that work depends on, or leaves behind, and that never finish by themselves. */
final class Helpers {
    static final List<KnownProgram> ALL = List.of(
            named("store", HELPER, "redis-server valkey-server memcached"),
            named("log-reader", HELPER, "tail logger svlogd multilog rotatelogs cronolog"),
            named("browser", HELPER, "chrome chromium chromedriver chrome_crashpad_handler geckodriver"),
            named("key-agent", HELPER, "ssh-agent gpg-agent"),
            KnownProgram.of("endless-sleep", HELPER, "sleep", " inf"));

    private Helpers() {}
}
