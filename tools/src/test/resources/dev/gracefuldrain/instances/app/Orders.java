import java.io.File;

/** A poller whose shutdown hook waits for the job. The JVM then exits 143. */
public class Orders {
    static volatile boolean stopping;

    public static void main(String[] arguments) throws Exception {
        Thread main = Thread.currentThread();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            stopping = true;
            try {
                main.join();
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }));
        while (!stopping) {
            Thread.sleep(100);
            File[] queue = new File("queue").listFiles();
            if (!stopping && queue.length > 0 && queue[0].delete()) {
                String name = queue[0].getName();
                new File("records/" + name + ".started").createNewFile();
                while (!name.startsWith("short") && !new File("records/" + name + ".finish").exists()) {
                    Thread.sleep(100);
                }
                new File("records/" + name + ".finished").createNewFile();
            }
        }
    }
}
