package dev.gracefuldrain.dispatcher;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class ThreadTaskRunnerTest {
    @Test
    void tasksThatHangAreCountedAndLeftBehind() {
        Semaphore never = new Semaphore(0);
        Runnable hangs = () -> {
            try {
                never.acquire();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        };

        assertThat(new ThreadTaskRunner().run(List.of(hangs, hangs), Duration.ofMillis(50)))
                .isEqualTo(2);
    }

    @Test
    void tasksRunSideBySide() {
        CountDownLatch all = new CountDownLatch(ThreadTaskRunner.THREADS);
        Runnable meets = () -> {
            all.countDown();
            try {
                all.await();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        };

        assertThat(new ThreadTaskRunner()
                        .run(Collections.nCopies(ThreadTaskRunner.THREADS, meets), Duration.ofMinutes(1)))
                .isZero();
    }
}
