package dev.gracefuldrain.rehearsal.aws.lambda;

import com.google.common.base.Suppliers;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.io.Resources;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/** What a sandbox reads from disk. It is unpacked once for this JVM, and removed when that exits. */
final class RuntimeFiles {
    static final String MAIN_CLASS = "com.amazonaws.services.lambda.runtime.api.client.AWSLambda";

    /** A class from each of the libraries that make up Lambda's Java runtime. */
    private static final List<String> LANDMARKS = List.of(
            MAIN_CLASS,
            "com.amazonaws.services.lambda.runtime.Context",
            "com.amazonaws.services.lambda.runtime.serialization.PojoSerializer",
            "software.amazon.awssdk.utilslite.SdkInternalThreadLocal");

    private static final Supplier<RuntimeFiles> SHARED = Suppliers.memoize(RuntimeFiles::new);

    private final Path root;
    private final Map<Object, Path> folders = new HashMap<>();

    private RuntimeFiles() {
        try {
            root = Files.createTempDirectory("lambda-");
            Runtime.getRuntime().addShutdownHook(new Thread(this::delete));
            copyRuntime();
            String architecture = System.getProperty("os.arch").equals("aarch64") ? "aarch_64" : "x86_64";
            String libc = Files.exists(Path.of("/etc/alpine-release")) ? "linux_musl" : "linux";
            try (InputStream library = Resources.getResource(
                            "jni/libaws-lambda-jni." + libc + "-" + architecture + ".so")
                    .openStream()) {
                Files.copy(library, nativeLibrary());
            }
        } catch (IOException e) {
            throw new UncheckedIOException("cannot unpack the Lambda runtime", e);
        }
    }

    static RuntimeFiles get() {
        return SHARED.get();
    }

    /** The runtime alone, even when this program and all its libraries are one jar. */
    Path classpath() {
        return root.resolve("runtime.jar");
    }

    /** Left to itself, each client would overwrite one fixed file in /tmp while others load it. */
    Path nativeLibrary() {
        return root.resolve("runtime.so");
    }

    /** What Lambda has at {@code /var/task}. */
    synchronized Path taskRoot(Path zip) throws IOException {
        Object key = List.of(zip, Files.getLastModifiedTime(zip));
        Path folder = folders.get(key);
        if (folder == null) {
            folder = Files.createTempDirectory(root, "task-");
            try (ZipFile archive = new ZipFile(zip.toFile())) {
                for (ZipEntry entry :
                        archive.stream().filter(each -> !each.isDirectory()).toList()) {
                    Files.copy(archive.getInputStream(entry), place(folder, entry.getName()));
                }
            }
            folders.put(key, folder);
        }
        return folder;
    }

    /** What Lambda has at {@code /opt}. */
    synchronized Path layers(Map<String, String> files) throws IOException {
        Path folder = folders.get(files);
        if (folder == null) {
            folder = Files.createTempDirectory(root, "opt-");
            for (Map.Entry<String, String> file : files.entrySet()) {
                Files.writeString(place(folder, file.getKey()), file.getValue());
            }
            folders.put(files, folder);
        }
        return folder;
    }

    private static Path place(Path folder, String name) throws IOException {
        Path file = folder.resolve(name).normalize();
        if (!file.startsWith(folder)) {
            throw new IOException("the archive's entry " + name + " points outside it");
        }
        MoreFiles.createParentDirectories(file);
        return file;
    }

    private void copyRuntime() throws IOException {
        Set<Path> jars = new LinkedHashSet<>();
        for (String landmark : LANDMARKS) {
            URL url = Resources.getResource(landmark.replace('.', '/') + ".class");
            jars.add(Path.of(URI.create(
                    ((JarURLConnection) url.openConnection()).getJarFileURL().toString())));
        }
        try (ZipOutputStream out = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(classpath())))) {
            out.setLevel(Deflater.NO_COMPRESSION);
            for (Path jar : jars) {
                try (ZipFile in = new ZipFile(jar.toFile())) {
                    for (ZipEntry entry : in.stream()
                            .filter(each ->
                                    each.getName().matches("(com/amazonaws|software/amazon/awssdk/utilslite)/.*[^/]"))
                            .toList()) {
                        out.putNextEntry(new ZipEntry(entry.getName()));
                        in.getInputStream(entry).transferTo(out);
                    }
                }
            }
        }
    }

    private void delete() {
        try {
            MoreFiles.deleteRecursively(root, RecursiveDeleteOption.ALLOW_INSECURE);
        } catch (IOException e) {
            System.err.println("could not remove " + root + ": " + e.getMessage());
        }
    }
}
