import celery
import records

app = celery.Celery("tasks", broker="redis://127.0.0.1")
run = app.task(name="run")(records.run)
