package dev.gracefuldrain.rehearsal.aws.ec2;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gracefuldrain.rehearsal.aws.account.Account;
import dev.gracefuldrain.rehearsal.aws.account.Json;
import dev.gracefuldrain.rehearsal.aws.account.Quirk;
import dev.gracefuldrain.rehearsal.aws.iam.Iam;
import dev.gracefuldrain.rehearsal.aws.iam.Role;
import dev.gracefuldrain.rehearsal.aws.wire.Api;
import dev.gracefuldrain.rehearsal.aws.wire.AwsError;
import dev.gracefuldrain.rehearsal.aws.wire.Fields;
import dev.gracefuldrain.rehearsal.aws.wire.Request;
import dev.gracefuldrain.rehearsal.aws.wire.Service;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/** The account's instances, and DescribeInstances. */
public final class Ec2 implements AutoCloseable {
    private final Account account;
    private final Iam iam;
    private final Api api;
    private final Map<String, Instance> instances = new ConcurrentHashMap<>();

    public Ec2(Account account, Iam iam, Api api) {
        this.account = account;
        this.iam = iam;
        this.api = api;
        api.add(Service.EC2, "DescribeInstances", this::describeInstances);
    }

    public Instance launch(Role role, Map<String, String> tags) {
        String id =
                "i-0" + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
        Instance instance = new Instance(account, iam, api, id, role, tags);
        instances.put(id, instance);
        return instance;
    }

    public Optional<Instance> find(String id) {
        return Optional.ofNullable(instances.get(id));
    }

    /** In the order of their ids. */
    public List<Instance> instances() {
        return List.copyOf(new TreeMap<>(instances).values());
    }

    private Fields describeInstances(Request request) {
        List<String> ids = request.texts("InstanceId", 1000);
        for (String id : ids) {
            if (!id.matches("i-([0-9a-f]{8}|[0-9a-f]{17})")) {
                throw new AwsError("InvalidInstanceID.Malformed", "Invalid id: \"" + id + "\"");
            }
            if (find(id).filter(this::remembered).isEmpty()) {
                throw new AwsError("InvalidInstanceID.NotFound", "The instance ID '" + id + "' does not exist");
            }
        }
        Stream<Instance> found =
                instances().stream().filter(this::remembered).filter(each -> ids.isEmpty() || ids.contains(each.id()));
        for (JsonNode filter : request.items("Filter")) {
            if (!filter.path("Name").asText().equals("instance-id")) {
                throw request.invalid("The local AWS does not know the filter " + filter.path("Name"));
            }
            found = found.filter(each -> Json.texts(filter.path("Value")).contains(each.id()));
        }
        return Fields.of("reservationSet", found.map(this::reservation).toList());
    }

    private boolean remembered(Instance instance) {
        return instance.state() != Instance.State.TERMINATED || !account.has(Quirk.EC2_FORGETS_TERMINATED);
    }

    private Fields reservation(Instance instance) {
        List<Fields> tags = new TreeMap<>(instance.tags())
                .entrySet().stream()
                        .map(tag -> Fields.of("key", tag.getKey()).and("value", tag.getValue()))
                        .toList();
        // A real reply has other elements called name and state, which a careless parser would pick up.
        Fields described = Fields.of("instanceId", instance.id())
                .and("instanceState", instance.state().describe())
                .and("placement", Fields.of("availabilityZone", account.zone()))
                .and("monitoring", Fields.of("state", "disabled"))
                .and("tagSet", tags)
                .and("platformDetails", "Linux/UNIX");
        return Fields.of("reservationId", "r-" + instance.id().substring(2))
                .and("ownerId", account.id())
                .and("instancesSet", List.of(described));
    }

    @Override
    public void close() {
        instances.values().forEach(instance -> instance.metadata().close());
    }
}
