package dev.gracefuldrain.operations;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gracefuldrain.contract.StoredSettings;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.operations.aws.Documents;
import dev.gracefuldrain.operations.aws.Failure;
import dev.gracefuldrain.operations.aws.Reading;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import java.util.Optional;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.services.lambda.model.EnvironmentError;
import software.amazon.awssdk.services.lambda.model.EnvironmentResponse;
import software.amazon.awssdk.services.lambda.model.GetFunctionResponse;
import software.amazon.awssdk.services.lambda.model.LambdaException;
import software.amazon.awssdk.services.lambda.model.LayerVersionContentOutput;

/** The deployed functions and their settings, by function name. Each is read once. */
public final class Dispatchers {
    private final Aws aws;
    private final Once<String, Reading<Optional<GetFunctionResponse>>> functions;
    private final Once<String, Reading<String>> layers;

    public Dispatchers(Aws aws) {
        this.aws = aws;
        functions = new Once<>(
                name -> Reading.unless("ResourceNotFoundException", "lambda:GetFunction", () -> describe(name)));
        layers = new Once<>(arn -> Reading.of("lambda:GetLayerVersion", () -> download(arn)));
    }

    /** Returns the function, or nothing if it does not exist. */
    public Reading<Optional<GetFunctionResponse>> function(String name) {
        return functions.get(name);
    }

    /** Returns the settings' JSON as the function is given it, which is empty if there is none. */
    public Reading<Map<?, ?>> settings(String name) {
        return settingsText(name).map(Documents::parseObject);
    }

    /** Returns nothing for settings that this release cannot read. */
    public static Optional<StoredSettings> read(Map<?, ?> json) {
        try {
            return Optional.of(StoredSettings.fromJson(json));
        } catch (IllegalArgumentException damaged) {
            return Optional.empty();
        }
    }

    private Reading<String> settingsText(String name) {
        return function(name)
                .then(found -> found.map(GetFunctionResponse::configuration)
                        .map(function -> function.layers().stream()
                                .filter(layer -> layer.arn().contains(":layer:" + name + ":"))
                                .findFirst()
                                .map(layer -> layers.get(layer.arn()))
                                .or(() -> Optional.ofNullable(function.environment())
                                        .map(Dispatchers::inVariables))
                                .orElse(new Reading.Known<>("")))
                        .orElse(new Reading.Known<>("")));
    }

    private GetFunctionResponse describe(String name) {
        GetFunctionResponse function = aws.lambda().getFunction(request -> request.functionName(name));
        Reading.required("Configuration", function.configuration());
        return function;
    }

    /** Lambda answers with an error in place of the variables when the caller may not use the function's key. */
    private static Reading<String> inVariables(EnvironmentResponse environment) {
        EnvironmentError error = environment.error();
        if (error == null) {
            return new Reading.Known<>(environment.variables().getOrDefault(StoredSettings.VARIABLE, ""));
        }
        AwsErrorDetails details = AwsErrorDetails.builder()
                .errorCode(error.errorCode())
                .errorMessage(error.message())
                .build();
        return new Reading.Unknown<>(new Failure(
                "kms:Decrypt",
                LambdaException.builder().awsErrorDetails(details).build()));
    }

    /** A fleet's settings are too large for variables, so they are a file in a layer. */
    private String download(String layer) {
        LayerVersionContentOutput content = Reading.required(
                "Content",
                aws.lambda().getLayerVersionByArn(request -> request.arn(layer)).content());
        String link = Reading.required("Content.Location", content.location());
        try (ZipInputStream zip = new ZipInputStream(aws.download(URI.create(link)))) {
            for (ZipEntry file = zip.getNextEntry(); file != null; file = zip.getNextEntry()) {
                if (file.getName().equals(StoredSettings.PATH_IN_LAYER)) {
                    return new String(zip.readAllBytes(), UTF_8);
                }
            }
            return "";
        } catch (IOException | IllegalArgumentException e) {
            throw SdkClientException.create("The layer could not be downloaded", e);
        }
    }
}
