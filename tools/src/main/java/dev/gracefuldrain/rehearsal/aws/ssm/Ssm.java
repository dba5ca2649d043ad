package dev.gracefuldrain.rehearsal.aws.ssm;

import dev.gracefuldrain.rehearsal.aws.account.Account;
import dev.gracefuldrain.rehearsal.aws.ec2.Ec2;
import dev.gracefuldrain.rehearsal.aws.ec2.Instance;
import dev.gracefuldrain.rehearsal.aws.monitoring.Logs;
import dev.gracefuldrain.rehearsal.aws.wire.Api;
import dev.gracefuldrain.rehearsal.aws.wire.AwsError;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The account's documents and agents. */
public final class Ssm {
    private static final int MOST_DOCUMENTS = 500;

    private final Account account;
    private final Logs logs;
    private final Api api;
    private final Map<String, Document> documents = new ConcurrentHashMap<>();
    private final Map<Instance, Agent> agents = new LinkedHashMap<>();

    public Ssm(Account account, Ec2 ec2, Logs logs, Api api) {
        this.account = account;
        this.logs = logs;
        this.api = api;
        new SendApi(account, ec2, this).addTo(api);
        new ListApi(this).addTo(api);
        new AgentApi(ec2, this).addTo(api);
        account.watch(this::expireCommands);
    }

    /** By name. Live: a change to the map changes the account. */
    public Map<String, Document> documents() {
        return documents;
    }

    /** Adds or replaces a document. */
    public void putDocument(String name, String content) {
        if (documents.size() >= MOST_DOCUMENTS && !documents.containsKey(name)) {
            throw new AwsError("DocumentLimitExceeded", "You can have at most " + MOST_DOCUMENTS + " documents.");
        }
        documents.put(name, new Document(name, content));
    }

    public Agent agent(Instance instance) {
        synchronized (account) {
            return agents.computeIfAbsent(instance, key -> new Agent(account, logs, api.endpoint(), instance));
        }
    }

    /** Newest first. */
    public List<Invocation> invocations() {
        synchronized (account) {
            return agents.values().stream()
                    .flatMap(agent -> agent.invocations().stream())
                    .sorted(Comparator.comparing(Invocation::requested).reversed())
                    .toList();
        }
    }

    private void expireCommands() {
        synchronized (account) {
            for (Agent agent : agents.values()) {
                agent.invocations().forEach(Invocation::expire);
                agent.deliver();
            }
        }
    }
}
