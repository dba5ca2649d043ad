"""Celery on RabbitMQ, with late acknowledgements and heartbeats short enough for a test to miss."""
import celery
import jobs

app = celery.Celery("tasks", broker="amqp://127.0.0.1")
app.conf.update(task_acks_late=True, worker_prefetch_multiplier=1, broker_heartbeat=4)
run = app.task(name="run")(jobs.run)


def ask(queue):
    """The broker's own count of a queue's waiting messages and consumers."""
    with app.connection_for_read() as connection:
        return connection.default_channel.queue_declare(queue, passive=True)
