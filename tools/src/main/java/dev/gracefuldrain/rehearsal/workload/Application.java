package dev.gracefuldrain.rehearsal.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gracefuldrain.rehearsal.instance.Command;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** The web application in an instance. Each request is a job, which runs on even if its caller leaves. */
final class Application {
    /** After TERM, gunicorn and puma kill the requests that are still running by then. */
    private static final long GRACEFUL_SECONDS = 30;

    private Application() {}

    static Command command(WorkloadHome home, int port) {
        return Command.java(
                Application.class, Integer.toString(port), home.jobsFolder().toString());
    }

    /** The request for a job, but for its last line end. */
    static String request(String id, long millis) {
        return "POST /" + id + "/" + millis + " HTTP/1.0\r\nContent-Length: 0\r\n";
    }

    /** Takes its port and the folder of journals. */
    public static void main(String[] arguments) throws IOException {
        Path jobs = Path.of(arguments[1]);
        ExecutorService requests = Executors.newCachedThreadPool();
        ServerSocket server = new ServerSocket(Integer.parseInt(arguments[0]), 128, InetAddress.getLoopbackAddress());
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(server, requests)));
        System.out.println("ready");
        try {
            while (true) {
                Socket caller = server.accept();
                requests.execute(() -> answer(caller, jobs));
            }
        } catch (SocketException e) {
            System.out.println("no longer listening");
        }
    }

    private static void answer(Socket caller, Path jobs) {
        try (caller) {
            List<String> head = new BufferedReader(new InputStreamReader(caller.getInputStream(), UTF_8))
                    .lines()
                    .takeWhile(line -> !line.isEmpty())
                    .toList();
            if (head.isEmpty()) {
                return;
            }
            String[] words = head.get(0).split("[ /]+", -1);
            if (words[0].equals("POST")) {
                work(new JobLog(jobs, words[1]), Duration.ofMillis(Long.parseLong(words[2])));
            }
            caller.getOutputStream().write("HTTP/1.0 200 OK\r\nContent-Length: 0\r\n\r\n".getBytes(UTF_8));
        } catch (IOException | InterruptedException e) {
            System.out.println("could not answer: " + e);
        }
    }

    private static void work(JobLog journal, Duration length) throws IOException, InterruptedException {
        journal.note(JobLog.STARTED);
        long start = System.nanoTime();
        while (System.nanoTime() - start < length.toNanos() && !Files.exists(journal.finishFlag())) {
            Thread.sleep(20);
        }
        journal.note(JobLog.FINISHED);
    }

    private static void stop(ServerSocket server, ExecutorService requests) {
        try {
            server.close();
            requests.shutdown();
            requests.awaitTermination(GRACEFUL_SECONDS, TimeUnit.SECONDS);
        } catch (IOException | InterruptedException e) {
            System.out.println("could not stop gracefully: " + e);
        }
    }
}
