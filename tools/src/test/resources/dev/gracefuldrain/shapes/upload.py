"""The work that a launcher does once its worker has exited."""
import os

import records

records.run(f"short-upload-{os.getpid()}")
