package dev.gracefuldrain.provider;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.pulumi.core.internal.Constants;
import com.pulumi.core.internal.Internal;
import dev.gracefuldrain.config.Key;
import dev.gracefuldrain.config.Keys;
import dev.gracefuldrain.config.Shape;
import dev.gracefuldrain.program.ConfigArgs;
import dev.gracefuldrain.rehearsal.stack.Wire;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import pulumirpc.Provider.ConstructRequest;

class InputsTest {
    private static final String UNKNOWN = "'" + Constants.UnknownValue + "'";
    private static final String SECRET = "'" + Constants.SpecialSigKey + "': '" + Constants.SpecialSecretSig + "'";

    static Stream<String> keysThatMayBeUnknown() {
        return ComponentType.COMPONENT.inputs().keys().stream()
                .filter(key -> Shapes.mayBeUnknown(key.shape()))
                .map(Key::name);
    }

    @ParameterizedTest
    @MethodSource("keysThatMayBeUnknown")
    void everyPlaceholderPassesTheReader(String key) {
        assertThat(read(ComponentType.COMPONENT, "{'" + key + "': " + UNKNOWN + "}")
                        .config()
                        .environments())
                .hasSize(1);
    }

    @Test
    void soDoThoseOfANewGroupAndOfAStep() {
        String inputs = """
                {'steps': [{'type': 'command', 'quiet': ?, 'idle': ?}], 'newGroup': {
                  'launchTemplate': ?, 'launchTemplateVersion': ?, 'subnets': ?, 'minSize': 1, 'maxSize': 2,
                  'scaleOn': {'namespace': ?, 'metric': ?, 'dimensions': {'Queue': ?}, 'scaleOutAbove': 1.5, 'scaleInBelow': 0}}}
                """.replace("?", UNKNOWN);

        assertThat(read(ComponentType.COMPONENT, inputs).config().environments())
                .singleElement()
                .satisfies(environment -> assertThat(environment.newGroup()).isPresent());
    }

    @Test
    void whatDecidesTheResourcesMustBeKnown() {
        assertThatThrownBy(() -> read(ComponentType.FLEET, "{'environments': {'shop': {'mode': " + UNKNOWN + "}}}"))
                .hasMessageStartingWith("environments.shop.mode: is not known until the update");
    }

    @Test
    void aFleetsMistakesAreNamedWithoutTheStackFilesPrefix() {
        assertThatThrownBy(() -> read(ComponentType.FLEET, "{'enviroments': {'shop': " + UNKNOWN + "}}"))
                .hasMessageContaining("enviroments: is not a key here: did you mean environments?")
                .hasMessageNotContainingAny("graceful-drain:", "config:");
    }

    @Test
    void aSecretIsLeftOutOfMessages() {
        assertThatThrownBy(() -> read(ComponentType.COMPONENT, "{'timeout': {" + SECRET + ", 'value': 'hunter2'}}"))
                .hasMessageStartingWith("timeout: [secret] is not a duration");
    }

    @Test
    void aTextDependsOnWhatItsWholeInputDoesWhereTheCallerSendsNoOutputs() {
        ConstructRequest request = request("{'environments': {'jobs': {'autoScalingGroup': 'workers'}}}")
                .putInputDependencies(
                        "environments",
                        ConstructRequest.PropertyDependencies.newBuilder()
                                .addUrns("urn:group")
                                .build())
                .build();

        var name = new Inputs(request, Keys.STACK).find("autoScalingGroup", "workers");

        assertThat(Internal.of(name.orElseThrow()).getResources().join())
                .map(resource -> Internal.of(resource.urn()).getValueNullable().join())
                .containsExactly("urn:group");
    }

    /** A key that the schema gave the wrong type would be refused here, or could not be given at all. */
    @Test
    void theReaderTakesEveryWordThatTheSchemaOffers() {
        List<Key> choices = Stream.concat(Keys.STACK.keys().stream(), Keys.SETTINGS.keys().stream())
                .filter(key -> key.shape() instanceof Shape.Choice)
                .toList();

        assertThat(choices).map(Key::name).contains("mode", "dispatcher");
        for (Key key : choices) {
            for (String word : ((Shape.Choice) key.shape()).words()) {
                String given = "'" + key.name() + "': '" + word + "'";
                String inputs = Keys.STACK.key(key.name()).isPresent()
                        ? "{'environments': {'shop': {}}, " + given + "}"
                        : "{'environments': {'shop': {" + given + "}}}";
                assertThat(read(ComponentType.FLEET, inputs).config().environments())
                        .hasSize(1);
            }
        }
    }

    @Test
    void theSchemaHasEveryKeyOfTheStackFile() {
        ObjectNode schema = Schema.json();

        assertThat(names(schema.at("/resources/graceful-drain:index:GracefulDrainFleet/inputProperties")))
                .isEqualTo(Keys.STACK.names());
        assertThat(names(schema.at("/types/graceful-drain:index:Environment/properties")))
                .isEqualTo(Keys.ENVIRONMENT.names());
        assertThat(names(schema.at("/resources/graceful-drain:index:GracefulDrainComponent/inputProperties")))
                .containsAll(Keys.ENVIRONMENT.names())
                .containsAll(Keys.COMMON.names());
    }

    private static List<String> names(JsonNode map) {
        return map.properties().stream().map(Map.Entry::getKey).toList();
    }

    private static ConfigArgs read(ComponentType type, String inputs) {
        return InputConfig.read(type, "shop", new Inputs(request(inputs).build(), type.inputs()));
    }

    private static ConstructRequest.Builder request(String inputs) {
        try {
            return ConstructRequest.newBuilder()
                    .setInputs(Wire.struct(new ObjectMapper().readTree(inputs.replace('\'', '"'))));
        } catch (JsonProcessingException e) {
            throw new AssertionError(inputs, e);
        }
    }
}
