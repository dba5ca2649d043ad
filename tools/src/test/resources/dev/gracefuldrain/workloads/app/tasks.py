import celery
import jobs

app = celery.Celery("tasks", broker="redis://127.0.0.1")
run = app.task(name="run")(jobs.run)
