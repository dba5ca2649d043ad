package dev.gracefuldrain.cli;

import static dev.gracefuldrain.cli.DoctorChecksTest.STACK;
import static dev.gracefuldrain.cli.DoctorChecksTest.healthy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.rehearsal.aws.account.Quirk;
import dev.gracefuldrain.rehearsal.aws.wire.AwsError;
import dev.gracefuldrain.rehearsal.aws.wire.Fields;
import dev.gracefuldrain.rehearsal.aws.wire.Protocol;
import dev.gracefuldrain.rehearsal.aws.wire.Service;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Answers that AWS, or a proxy before it, may give and the happy path does not expect. */
@Execution(ExecutionMode.CONCURRENT)
class OddAnswersTest {
    private static final String SHARED = "dispatcher: shared\n" + STACK;
    private static final Map<String, Service> SERVICES = Map.of(
            "ssm", Service.SSM,
            "iam", new Service("iam", Protocol.QUERY, "2010-05-08"),
            "lambda", new Service("lambda", Protocol.REST_JSON, "2015-03-31"),
            "elasticbeanstalk", new Service("elasticbeanstalk", Protocol.QUERY, "2010-12-01"));

    @ParameterizedTest
    @CsvSource({
        "lambda, GetLayerVersion, dispatcher",
        "lambda, GetFunction, dispatcher",
        "lambda, GetPolicy, target",
        "ssm, GetDocument, document",
        "ssm, SendCommand, probe",
        "iam, GetInstanceProfile, instance-role",
        "iam, SimulatePrincipalPolicy, instance-role",
        "elasticbeanstalk, DescribeConfigurationSettings, sqsd"
    })
    void anAnswerWithNoContentMakesItsCheckUnknown(String service, String action, String check) throws IOException {
        try (Operated on = healthy(SHARED)) {
            on.aws.api().addScoped(SERVICES.get(service), action, request -> {
                request.needsNoPermission();
                return Fields.none();
            });

            Ran doctor = check.equals("probe")
                    ? on.run("doctor", "--json", "--env", "mail", "--probe")
                    : on.run("doctor", "--json", "--env", "mail");

            assertThat(doctor.exited(1).problems())
                    .allMatch(problem -> problem.contains(service + ":" + action + " failed (the answer has no "))
                    .anyMatch(problem -> problem.startsWith("mail unknown " + check + ":"));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "ssm, GetDocument",
        "lambda, GetFunction",
        "iam, GetInstanceProfile",
        "elasticbeanstalk, DescribeEnvironments"
    })
    void anErrorWithNoCodeShowsItsHttpStatus(String service, String action) throws IOException {
        try (Operated on = healthy(SHARED)) {
            on.aws.api().add(SERVICES.get(service), action, request -> {
                throw new AwsError(407, "", "");
            });

            assertThat(on.run("doctor", "--json", "--env", "mail").exited(1).problems())
                    .isNotEmpty()
                    .allMatch(problem -> problem.contains(action + " failed (HTTP 407)"));
        }
    }

    @Test
    void anEmptyPageDoesNotEndAListing() throws IOException {
        try (Operated on = healthy(SHARED)) {
            on.aws.account().enable(Quirk.EMPTY_PAGES);

            assertThat(on.run("doctor").exited(0).out()).contains("3 ready");
        }
    }
}
