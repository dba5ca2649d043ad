package dev.gracefuldrain;

import com.google.common.base.Suppliers;
import com.google.common.hash.Hashing;
import com.google.common.io.Resources;
import com.pulumi.asset.FileArchive;
import com.pulumi.asset.FileAsset;
import com.pulumi.aws.lambda.FunctionArgs;
import com.pulumi.aws.s3.BucketObjectv2;
import com.pulumi.aws.s3.BucketObjectv2Args;
import com.pulumi.aws.s3.BucketPolicy;
import com.pulumi.aws.s3.BucketPolicyArgs;
import com.pulumi.aws.s3.BucketV2;
import com.pulumi.aws.s3.BucketV2Args;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** How the dispatcher's zip reaches its functions. */
final class DispatcherCode {
    private static final Supplier<Zip> ZIP = Suppliers.memoize(DispatcherCode::unpack);

    private final Consumer<FunctionArgs.Builder> source;

    private record Zip(String hash, String path) {}

    private DispatcherCode(Consumer<FunctionArgs.Builder> source) {
        this.source = source;
    }

    /** Gives the zip to each function directly, which suits a single function. */
    static DispatcherCode direct() {
        return new DispatcherCode(
                function -> function.code(new FileArchive(ZIP.get().path())));
    }

    /** Uploads the zip to a bucket once, for any number of functions. */
    static DispatcherCode uploaded(ResourceContext context) {
        BucketV2 bucket = new BucketV2(
                context.name("code"),
                BucketV2Args.builder()
                        .bucketPrefix(context.layout().stackPrefix() + "-")
                        .forceDestroy(true)
                        .tags(context.tags())
                        .build(),
                context.child());
        BucketPolicy policy = new BucketPolicy(
                context.name("code"),
                BucketPolicyArgs.builder()
                        .bucket(bucket.id())
                        .policy(PolicyInput.of(bucket.id().applyValue(context.resourcePolicies()::bucket)))
                        .build(),
                context.child());
        // Untagged: an object takes only 10 tags. Keyed by content, so that new code updates every function.
        BucketObjectv2 zip = new BucketObjectv2(
                context.name("code"),
                BucketObjectv2Args.builder()
                        .bucket(bucket.id())
                        .key("dispatcher-" + ZIP.get().hash() + ".zip")
                        .source(new FileAsset(ZIP.get().path()))
                        .build(),
                context.child(policy));
        return new DispatcherCode(function -> function.s3Bucket(zip.bucket()).s3Key(zip.key()));
    }

    void applyTo(FunctionArgs.Builder function) {
        source.accept(function);
    }

    /** The engine reads archives from files. Always written anew, so that no file planted there is ever deployed. */
    private static Zip unpack() {
        try {
            byte[] bytes = Resources.toByteArray(Resources.getResource(DispatcherCode.class, "dispatcher.zip"));
            String hash = Hashing.sha256().hashBytes(bytes).toString();
            Path draft = Files.write(Files.createTempFile("graceful-drain-", ".part"), bytes);
            String user = System.getProperty("user.name").replaceAll("\\W", "_");
            Path zip = draft.resolveSibling("graceful-drain-" + user + "-" + hash + ".zip");
            return new Zip(
                    hash,
                    Files.move(draft, zip, StandardCopyOption.ATOMIC_MOVE)
                            .toAbsolutePath()
                            .toString());
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot write the dispatcher's zip to the temporary folder", e);
        }
    }
}
