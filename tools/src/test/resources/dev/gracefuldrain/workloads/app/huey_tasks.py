"""Huey's application. Run with a job's name, it enqueues that job."""
import sys

import huey
import jobs

queue = huey.SqliteHuey(filename=str(jobs.FOLDER / "huey.db"))
run = queue.task()(jobs.run)

if __name__ == "__main__":
    run(sys.argv[1])
