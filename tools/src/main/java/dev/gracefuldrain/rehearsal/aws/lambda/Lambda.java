package dev.gracefuldrain.rehearsal.aws.lambda;

import dev.gracefuldrain.rehearsal.aws.account.Account;
import dev.gracefuldrain.rehearsal.aws.iam.Access;
import dev.gracefuldrain.rehearsal.aws.iam.Iam;
import dev.gracefuldrain.rehearsal.aws.iam.Role;
import dev.gracefuldrain.rehearsal.aws.messaging.Sqs;
import dev.gracefuldrain.rehearsal.aws.monitoring.CloudWatch;
import dev.gracefuldrain.rehearsal.aws.monitoring.Logs;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** The account's functions. */
public final class Lambda implements AutoCloseable {
    private final Account account;
    private final Iam iam;
    private final Logs logs;
    private final Sqs sqs;
    private final CloudWatch cloudWatch;
    private final URI endpoint;
    private final Map<String, LambdaFunction> functions = new ConcurrentHashMap<>();
    private final List<LambdaFunction> everCreated = new CopyOnWriteArrayList<>();

    public Lambda(Account account, Iam iam, Logs logs, Sqs sqs, CloudWatch cloudWatch, URI endpoint) {
        this.account = account;
        this.iam = iam;
        this.logs = logs;
        this.sqs = sqs;
        this.cloudWatch = cloudWatch;
        this.endpoint = endpoint;
    }

    /** Adds or replaces a function. Nothing runs until it is invoked. */
    public LambdaFunction create(Configuration configuration) {
        Role role = configuration.role();
        Configuration.require(
                role.trusts(Access.to("sts:AssumeRole", role.arn())
                        .by("lambda.amazonaws.com")
                        .with("aws:SourceAccount", account.id())),
                "The role " + role.name() + " cannot be assumed by Lambda.");
        LambdaFunction function = new LambdaFunction(
                account,
                sqs,
                cloudWatch,
                configuration,
                () -> new Sandbox(account, iam, logs, endpoint, configuration));
        functions.put(configuration.name(), function);
        everCreated.add(function);
        return function;
    }

    /** By name. Live: a change to the map changes the account. */
    public Map<String, LambdaFunction> functions() {
        return functions;
    }

    public Optional<LambdaFunction> find(String nameOrArn) {
        return Optional.ofNullable(functions.get(nameOrArn.substring(nameOrArn.lastIndexOf(':') + 1)))
                .filter(function ->
                        function.name().equals(nameOrArn) || function.arn().equals(nameOrArn));
    }

    @Override
    public void close() {
        everCreated.forEach(LambdaFunction::close);
    }
}
