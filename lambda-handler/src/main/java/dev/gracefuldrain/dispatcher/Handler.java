package dev.gracefuldrain.dispatcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;

/** The Lambda function's entry point. */
public final class Handler implements RequestStreamHandler {
    static {
        // The JDK keeps five connections to a host, so a sweep's other threads would pay for a TLS handshake each call.
        System.setProperty("http.maxConnections", Integer.toString(ThreadTaskRunner.THREADS));
    }

    /** The SDK fixes the number of attempts when a client is built, so each number has its own clients. */
    private final Map<Integer, TriggerRouter> routers = new ConcurrentHashMap<>();

    private final Function<Integer, TriggerRouter> newRouter;

    /** Builds the clients at once, because Lambda gives a function more CPU while it initialises. */
    public Handler() {
        // The runtime's own System.out may not be UTF-8, and a group's name can hold any character.
        this(System.getenv(), new PrintStream(System.out, true, UTF_8)::println);
    }

    Handler(Map<String, String> variables, Consumer<String> out) {
        Settings settings = Settings.load(variables);
        Connection connection = new Connection(variables);
        RecordedCommands recorded = new RecordedCommands();
        newRouter = attempts -> new TriggerRouter(
                settings,
                new Aws(
                        new AutoScalingApi(connection, attempts),
                        new RunCommandApi(connection, attempts, settings.outputLogGroup()),
                        new Ec2Api(connection),
                        new LoadBalancersApi(connection),
                        new SnsNotifier(
                                connection, settings, Optional.ofNullable(variables.get("AWS_LAMBDA_LOG_GROUP_NAME")))),
                DecisionTable::decide,
                new ThreadTaskRunner(),
                recorded,
                InstantSource.system(),
                out);
        routers.computeIfAbsent(new Trigger.Schedule().attempts(), newRouter);
    }

    @Override
    public void handleRequest(InputStream input, OutputStream output, Context context) {
        handle(input, Duration.ofMillis(context.getRemainingTimeInMillis()));
    }

    void handle(InputStream event, Duration remaining) {
        Trigger trigger = Trigger.parse(event);
        routers.computeIfAbsent(trigger.attempts(), newRouter).handle(trigger, remaining);
    }
}
