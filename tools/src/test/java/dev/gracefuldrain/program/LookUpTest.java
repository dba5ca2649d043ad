package dev.gracefuldrain.program;

import static dev.gracefuldrain.testing.Stacks.resource;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.rehearsal.stack.DeployedStack;
import dev.gracefuldrain.rehearsal.stack.ExistingGroup;
import dev.gracefuldrain.rehearsal.stack.MadeUpAccount;
import dev.gracefuldrain.rehearsal.stack.MockedProgram;
import dev.gracefuldrain.testing.Stacks;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LookUpTest {
    private static final Map<String, String> SHOP_TEAM = Map.of("team", "shop");
    private static final ExistingGroup SHOP =
            ExistingGroup.beanstalk("shop-web", 0).tagged(SHOP_TEAM);
    private static final ExistingGroup[] ACCOUNT = {
        SHOP,
        ExistingGroup.beanstalkTemporary("shop-web").tagged(SHOP_TEAM),
        ExistingGroup.beanstalk("shop-staging", 0).tagged(SHOP_TEAM),
        ExistingGroup.beanstalk("blog-web", 0),
        new ExistingGroup("shop-jobs", SHOP_TEAM),
        new ExistingGroup("shop (old)", Map.of())
    };

    private static DeployedStack deploy(String keys, ExistingGroup... groups) {
        return MockedProgram.run(
                "test",
                Stacks.raw("defaults: {steps: nginx}\n" + keys),
                new MadeUpAccount("eu-west-1", List.of(groups)));
    }

    private static Iterable<String> keys(DeployedStack stack) {
        return () -> stack.outputs().path("environments").fieldNames();
    }

    @Test
    void aRegionThatIsNewerThanTheProviderIsDeployedTo() {
        DeployedStack stack = MockedProgram.run(
                "test",
                Stacks.raw("environments: {shop-web: {steps: nginx}}"),
                new MadeUpAccount("ap-southeast-6", List.of(SHOP)));

        assertThat(stack.outputs().at("/environments/shop-web/instancePolicy").asText())
                .contains("arn:aws:logs:ap-southeast-6:");
    }

    @Test
    void aDeploysTemporaryGroupIsNotAmbiguity() {
        assertThat(deploy("environments: {shop-web: }", ACCOUNT)
                        .outputs()
                        .at("/environments/shop-web/group")
                        .asText())
                .isEqualTo(SHOP.name());
    }

    @Test
    void missingAndAmbiguousGroupsAreReportedTogether() {
        ExistingGroup second = ExistingGroup.beanstalk("shop-web", 1);

        assertThatThrownBy(() -> deploy("environments: {shop-web: , jobs: {autoScalingGroup: nope}}", SHOP, second))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll(
                        "jobs: Auto Scaling group nope was not found in eu-west-1",
                        "onMissing: skip",
                        "shop-web: 2 groups carry the tag",
                        second.name());
    }

    @Test
    void aMissingGroupCanBeSkippedWithAWarning() {
        DeployedStack stack = deploy("environments: {shop-web: , gone: {onMissing: skip}}", SHOP);

        assertThat(keys(stack)).containsExactly("shop-web");
        assertThat(stack.outputs().path("skipped").toString()).isEqualTo("[\"gone\"]");
        assertThat(stack.resources()).noneMatch(r -> r.name().startsWith("gone"));
        assertThat(stack.warnings()).singleElement().asString().startsWith("gone: skipped");
    }

    @Test
    void anEnvironmentAndItsOwnGroupAreTwoEntriesForOneGroup() {
        assertThatThrownBy(
                        () -> deploy("environments: {shop-web: , raw: {autoScalingGroup: " + SHOP.name() + "}}", SHOP))
                .hasMessageContaining("raw and shop-web name the same group");
    }

    @Test
    void discoversByTagWithExclusions() {
        assertThat(keys(deploy("discover: {tags: {team: shop}, exclude: '*-staging'}", ACCOUNT)))
                .containsExactly("shop-jobs", "shop-web");
    }

    @Test
    void discoversByNameAndKindWithPatternsThatAreOnlyGlobs() {
        assertThat(keys(deploy("discover: {name: '*-web', only: beanstalk}", ACCOUNT)))
                .containsExactly("blog-web", "shop-web");
        assertThat(keys(deploy("discover: {name: 'shop (*)'}", ACCOUNT)))
                .singleElement()
                .asString()
                .startsWith("_shop--old--");
        assertThat(keys(deploy("discover: {name: 'shop.*', only: groups}", ACCOUNT)))
                .isEmpty();
    }

    @Test
    void anEntryOverridesDiscoveryAndAnEarlierRuleALaterOne() {
        DeployedStack stack = deploy("""
                environments:
                  shop-staging: {mode: off}
                  store: {beanstalkEnvironment: shop-web, timeout: 20m}
                discover:
                  - {name: "*-jobs", settings: {timeout: 30m}}
                  - {tags: {team: shop}, settings: {timeout: 40m}}
                """, ACCOUNT);

        assertThat(keys(stack)).containsExactly("shop-jobs", "store");
        assertThat(resource(stack, "LifecycleHook", "store/hook")
                        .inputs()
                        .path("heartbeatTimeout")
                        .asInt())
                .isEqualTo(1200);
        assertThat(resource(stack, "LifecycleHook", "shop-jobs/hook")
                        .inputs()
                        .path("heartbeatTimeout")
                        .asInt())
                .isEqualTo(1800);
    }

    @Test
    void aDiscoveredNameThatIsAnotherEntrysKeyIsRefused() {
        assertThatThrownBy(() -> deploy(
                        "environments: {shop-jobs: {beanstalkEnvironment: blog-web}}\ndiscover: {name: shop-jobs}",
                        ACCOUNT))
                .hasMessageContaining("that key is taken");
    }
}
