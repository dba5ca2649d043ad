package dev.gracefuldrain.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Streams;
import com.google.protobuf.Struct;
import dev.gracefuldrain.engine.Change.Action;
import dev.gracefuldrain.engine.Kind.Reference;
import dev.gracefuldrain.rehearsal.stack.DeployedStack;
import dev.gracefuldrain.rehearsal.stack.ExistingGroup;
import dev.gracefuldrain.rehearsal.stack.MadeUpAccount;
import dev.gracefuldrain.rehearsal.stack.RegisteredResource;
import dev.gracefuldrain.rehearsal.stack.Wire;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The account behind the stand-in provider. It lasts from one run of the engine to the next, as AWS would. */
public final class Cloud {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final String region;
    private final Map<Key, Thing> things = new LinkedHashMap<>();
    private final List<Change> changes = new ArrayList<>();

    private record Key(Kind kind, String name) {
        static Key of(Thing thing) {
            return new Key(thing.kind(), thing.name());
        }
    }

    public Cloud(String region) {
        this.region = region;
    }

    public void addGroup(ExistingGroup group) {
        List<Map<String, String>> tags = group.tags().entrySet().stream()
                .map(tag -> Map.of("key", tag.getKey(), "value", tag.getValue()))
                .toList();
        add(Kind.GROUP, Map.of("name", group.name(), "tags", tags));
    }

    public void addRole(String name) {
        add(Kind.ROLE, Map.of("name", name));
    }

    public synchronized List<Thing> all(Kind kind) {
        return things.values().stream().filter(thing -> thing.kind() == kind).toList();
    }

    /** All that Pulumi has made and not deleted, whether or not its state still knows of it. */
    public synchronized List<Thing> managed() {
        return things.values().stream().filter(Thing::isManaged).toList();
    }

    /** Puts something there behind Pulumi's back. */
    synchronized void add(Kind kind, Map<String, ?> fields) {
        Thing thing = new Thing(kind, "", Wire.struct(JSON.valueToTree(fields)));
        things.put(Key.of(thing), thing);
    }

    /** Changes something behind Pulumi's back. */
    synchronized void drift(Thing thing, Map<String, ?> fields) {
        Struct state = thing.state().toBuilder()
                .putAllFields(Wire.struct(JSON.valueToTree(fields)).getFieldsMap())
                .build();
        things.put(Key.of(thing), new Thing(thing.kind(), thing.urn(), state));
    }

    /** A group takes its hooks and policies with it. */
    synchronized void removeGroup(String name) {
        things.remove(new Key(Kind.GROUP, name));
        things.values().removeIf(thing -> thing.text("autoscalingGroupName").equals(name));
    }

    /** What the provider has done since the last call. */
    synchronized List<Change> takeChanges() {
        List<Change> taken = List.copyOf(changes);
        changes.clear();
        return taken;
    }

    /** What is there now, for a local AWS to be built from. */
    public synchronized DeployedStack asStack(JsonNode outputs) {
        List<RegisteredResource> resources = managed().stream()
                .map(t -> new RegisteredResource(t.kind().token(), t.resource(), t.json(), t.json(), "", List.of()))
                .toList();
        return new DeployedStack(region, account().groups(), resources, outputs, List.of());
    }

    MadeUpAccount account() {
        return new MadeUpAccount(
                region, all(Kind.GROUP).stream().map(Cloud::group).toList());
    }

    synchronized Optional<Thing> find(Thing like) {
        return Optional.ofNullable(things.get(Key.of(like)));
    }

    /**
     * Stricter than AWS, where some of these calls overwrite silently, and the first delete then takes the thing from
     * both owners. Only a hook that the dispatcher has repaired is there to be taken over.
     */
    synchronized void create(Thing thing) {
        if (find(thing)
                .filter(there -> there.isManaged() || there.kind() != Kind.HOOK)
                .isPresent()) {
            throw new Refusal(thing.kind() + " " + thing.name() + " already exists");
        }
        put(Action.CREATE, thing);
    }

    /** If the update changes what AWS knows it by, the first one stays where it is. */
    synchronized void update(Thing thing) {
        put(Action.UPDATE, thing);
    }

    /** What is gone already counts as deleted, but for a hook whose group is gone: the provider fails on that. */
    synchronized void delete(Thing thing) {
        String group = thing.text("autoscalingGroupName");
        if (thing.kind() == Kind.HOOK && !things.containsKey(new Key(Kind.GROUP, group))) {
            throw new Refusal("deleting Auto Scaling Lifecycle Hook: ValidationError: Group " + group + " not found");
        }
        for (Kind kind : thing.kind().heldBy()) {
            for (Thing holder : all(kind)) {
                if (kind.references().stream().anyMatch(reference -> points(holder, reference, thing))) {
                    throw new Refusal("cannot delete " + thing + " while it has " + holder);
                }
            }
        }
        things.remove(Key.of(thing));
        if (thing.kind() == Kind.GROUP) {
            removeGroup(thing.name());
        }
        changes.add(new Change(Action.DELETE, thing, List.copyOf(things.values())));
    }

    private void put(Action action, Thing thing) {
        for (Reference reference : thing.kind().references()) {
            JsonNode wanted = thing.json().at(reference.pointer());
            if (!wanted.isMissingNode() && all(reference.kind()).stream().noneMatch(t -> points(thing, reference, t))) {
                throw new Refusal(thing + " refers to " + reference.kind() + " " + wanted + ", which does not exist");
            }
        }
        things.put(Key.of(thing), thing);
        changes.add(new Change(action, thing, List.copyOf(things.values())));
    }

    private static boolean points(Thing from, Reference reference, Thing to) {
        return to.kind() == reference.kind()
                && from.json().at(reference.pointer()).asText().equals(to.text(reference.attribute()));
    }

    private static ExistingGroup group(Thing group) {
        return new ExistingGroup(
                group.name(),
                Streams.stream(group.json().path("tags"))
                        .collect(Collectors.toMap(
                                tag -> tag.path("key").asText(),
                                tag -> tag.path("value").asText())));
    }
}
