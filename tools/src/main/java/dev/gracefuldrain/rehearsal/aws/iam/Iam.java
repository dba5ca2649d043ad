package dev.gracefuldrain.rehearsal.aws.iam;

import com.google.common.io.BaseEncoding;
import dev.gracefuldrain.rehearsal.aws.account.Account;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** The account's roles and the credentials that are out. */
public final class Iam {
    private final Account account;
    private final Map<String, Role> roles = new ConcurrentHashMap<>();
    private final Map<String, Session> sessions = new ConcurrentHashMap<>();
    private final Set<String> expiredEarly = ConcurrentHashMap.newKeySet();

    public Iam(Account account) {
        this.account = account;
    }

    /** The role of this name, made with no rights if there is none. */
    public Role role(String name) {
        return role(name, "/");
    }

    public Role role(String name, String path) {
        if (!name.matches("[\\w+=,.@-]{1,64}")) {
            throw new IllegalArgumentException("the role name " + name + " must be 1-64 of [\\w+=,.@-]");
        }
        return roles.computeIfAbsent(name, key -> new Role(name, account.globalArn("iam", "role" + path + name)));
    }

    public Optional<Role> find(String nameOrArn) {
        return Optional.ofNullable(roles.get(nameOrArn.substring(nameOrArn.lastIndexOf('/') + 1)))
                .filter(role -> role.name().equals(nameOrArn) || role.arn().equals(nameOrArn));
    }

    /** A role that may do everything. */
    public Role administrator() {
        Role role = role("administrator");
        role.putPolicy("everything", Policy.allowing("*"));
        return role;
    }

    public Session issue(Role role, String name, Duration lifetime) {
        Session session = new Session(
                role,
                name,
                account.globalArn("sts", "assumed-role/" + role.name() + "/" + name),
                "ASIA" + BaseEncoding.base32().encode(random(10)),
                // Real ones hold + / and =, which careless quoting breaks.
                "+/" + BaseEncoding.base64().encode(random(30)).substring(2),
                BaseEncoding.base64().encode(random(700)),
                Instant.now().plus(lifetime));
        sessions.put(session.accessKeyId(), session);
        return session;
    }

    public Optional<Session> session(String accessKeyId) {
        return Optional.ofNullable(sessions.get(accessKeyId));
    }

    /** Ends a session now, whatever its holder was told. */
    public void expire(Session session) {
        expiredEarly.add(session.accessKeyId());
    }

    public boolean hasExpired(Session session) {
        return expiredEarly.contains(session.accessKeyId()) || Instant.now().isAfter(session.expires());
    }

    private static byte[] random(int length) {
        byte[] bytes = new byte[length];
        ThreadLocalRandom.current().nextBytes(bytes);
        return bytes;
    }
}
