package dev.gracefuldrain.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import dev.gracefuldrain.rehearsal.aws.wire.Call;
import dev.gracefuldrain.rehearsal.aws.wire.Fault;
import dev.gracefuldrain.rehearsal.aws.wire.Faults;
import dev.gracefuldrain.rehearsal.stack.ExistingGroup;
import dev.gracefuldrain.testing.AwsCli;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code report} on day one, with nothing deployed. */
@Execution(ExecutionMode.CONCURRENT)
class ReportCommandTest {
    @TempDir
    Path folder;

    private UnreadAccount account;

    @BeforeEach
    void start() {
        account = new UnreadAccount(folder);
    }

    @AfterEach
    void stop() {
        account.close();
    }

    @Test
    void everyCountIsRightThroughPagesAndThrottlingAndItOnlyReads() throws IOException {
        MadeUpPast past = new MadeUpPast(account, 104);
        Faults.Injected throttling = past.throttle();

        Ran report = account.run("report", "--json").exited(0);

        past.check(report.json());
        assertThat(throttling.strikes()).isGreaterThan(30);
        assertThat(report.err()).contains("104 of 104 environments read");
        List<Call> calls = account.aws.journal().calls();
        assertThat(calls).extracting(Call::action).allMatch(action -> action.matches("(Describe|List|Get|Filter).*"));
        assertThat(calls)
                .filteredOn(call -> call.input().has("NextToken"))
                .extracting(Call::action)
                .contains("DescribeAutoScalingGroups", "DescribeScalingActivities", "DescribeEvents");
        throttling.remove();
        assertThat(account.run("report").exited(0).out().lines())
                .hasSizeBetween(30, Screen.HEIGHT)
                .anyMatch(line -> line.matches("billing-worker-0 +worker +none .* enrol it.*"))
                .anyMatch(line -> line.startsWith("Exposure is an estimate"));
    }

    @ParameterizedTest
    @CsvSource({
        "DescribeScalingActivities, terminations, exposure",
        "DescribeEvents, deploysInPlace, exposure",
        "DescribeEnvironments, deploysInPlace, exposure",
        "DescribeEnvironmentResources, messagesInFlight, messagesInFlight",
        "GetMetricStatistics, messagesInFlight, messagesInFlight",
        "ListRules, exposure, exposure"
    })
    void whatADeniedCallWouldHaveShownIsUnknownAndNeverZero(String action, String field, String derived)
            throws IOException {
        new MadeUpPast(account, 1);
        account.aws.faults().add(Fault.deny(action));

        JsonNode row = account.run("report", "--json").exited(1).json().at("/environments/0");

        assertThat(List.of(row.path(field), row.path(derived))).allMatch(JsonNode::isNull);
        assertThat(row.path("unknown").toString()).contains("you may not call", action);
        assertThat(account.run("report").exited(1).out())
                .containsPattern("billing-worker-0 .* \\? ")
                .contains(action);
    }

    @Test
    void noEventsFromBeanstalkAreZeroDeploysOnlyWhereItHadNoUpdate() throws IOException {
        new MadeUpPast(account, 1);
        account.add(ExistingGroup.beanstalk("untouched", 0), "app");
        account.beanstalk.hidesEvents = true;

        JsonNode report = account.run("report", "--json").exited(1).json();

        assertThat(report.path("environments").findValuesAsText("deploysInPlace"))
                .containsExactly("null", "0");
        assertThat(report.path("unknown").toString()).contains("allow elasticbeanstalk:DescribeEvents");
    }

    @Test
    void theWindowAndTheEnvironmentsCanBeNarrowedAndBadUsageIsRefused() throws IOException {
        new MadeUpPast(account, 4);
        account.add(new ExistingGroup("nodes", Map.of("eks:cluster-name", "main")), "app");

        JsonNode all = account.run("report", "--json").json();
        JsonNode week = account.run("report", "--json", "--since", "7d", "--env", "billing-*")
                .json();

        assertThat(all.at("/environments/4/nextAction").asText()).contains("belongs to EKS");
        assertThat(week.path("environments")).hasSize(1);
        assertThat(week.at("/environments/0/deploysInPlace").asInt())
                .isBetween(1, all.at("/environments/0/deploysInPlace").asInt() / 2);
        assertThat(account.run("report", "--since", "43d").exited(2).err())
                .contains("42d, which is all that AWS keeps");
        assertThat(account.run("report", "--env", "none").exited(2).err()).contains("--env matches no environment");
        assertThat(account.run("report", "--html", "/no/such/page.html")
                        .exited(2)
                        .err())
                .contains("cannot write");
    }

    @Test
    void aNameThatHoldsMarkupStaysText() throws IOException {
        MadeUpPast past = new MadeUpPast(account, 3);
        String name = "\"><script>alert(1)</script>";
        account.add(new ExistingGroup(name, Map.of()), "app");
        past.history.activities.put(name, past.history.activities.get("mail-group-2"));
        Path page = folder.resolve("report.html");

        account.run("report", "--html", page.toString()).exited(0);

        assertThat(page)
                .content()
                .contains("title=\"&quot;&gt;&lt;script&gt;alert(1)", "<td>&quot;&gt;&lt;script&gt;")
                .doesNotContain("<script", "src=", "href=", "url(");
    }

    /**
     * We wrote both ends, so the real AWS CLI repeats each request. Its models must accept the parameters, send the same
     * ones, and find the fields that we read in the reply.
     */
    @ParameterizedTest
    @CsvSource({
        "elasticbeanstalk, describe-environments, DescribeEnvironments, /Environments/0/DateUpdated",
        "elasticbeanstalk, describe-events, DescribeEvents, /Events/0/EventDate",
        "elasticbeanstalk, describe-environment-resources, DescribeEnvironmentResources, /EnvironmentResources/Queues/0/URL",
        "autoscaling, describe-scaling-activities, DescribeScalingActivities, /Activities/0/Cause"
    })
    void botocoreAgreesWithEachRequestAndReply(String service, String command, String action, String field)
            throws IOException {
        JsonNode ours = firstRequest(action);

        JsonNode reply = cli(ours, service + " " + command);

        assertThat(Iterables.getLast(account.aws.journal().calls(action)).input())
                .isEqualTo(ours);
        assertThat(reply.at(field).asText()).isNotEmpty();
    }

    /** A new CLI prefers another protocol for CloudWatch, so here its model only checks the request and gives the reply's shape. */
    @Test
    void botocoresModelOfCloudWatchHasWhatWeSendAndRead() throws IOException {
        JsonNode shape = cli(
                firstRequest("GetMetricStatistics"), "cloudwatch get-metric-statistics --generate-cli-skeleton output");

        assertThat(shape.at("/Datapoints/0").fieldNames()).toIterable().contains("Timestamp", "Average");
    }

    private JsonNode firstRequest(String action) throws IOException {
        new MadeUpPast(account, 1);
        account.run("report").exited(0);
        return account.aws.journal().calls(action).get(0).input();
    }

    private JsonNode cli(JsonNode request, String command) {
        ObjectNode parameters = request.<ObjectNode>deepCopy().without(List.of("Action", "Version"));
        String typed = parameters.toString().replaceAll("\"(\\d+|true|false)\"", "$1");
        return new AwsCli(account.aws, folder)
                .bash("aws --region eu-west-1 --no-paginate " + command + " --cli-input-json \"$1\"", Map.of(), typed)
                .succeeded()
                .json();
    }
}
