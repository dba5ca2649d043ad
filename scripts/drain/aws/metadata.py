"""Instance metadata, through IMDSv2."""

from __future__ import annotations

import json
import os
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlsplit

TIME_LIMIT = 3
GOING_STATES = ("Terminated", "Warmed:Stopped", "Warmed:Terminated")


class Metadata:
    """One session. An answer is None when metadata could not be asked, and empty when it has no such value."""

    def __init__(self) -> None:
        self._is_disabled = os.environ.get("AWS_EC2_METADATA_DISABLED", "").lower() == "true"
        address = urlsplit(os.environ.get("AWS_EC2_METADATA_SERVICE_ENDPOINT") or "http://169.254.169.254").netloc
        self._connection = HTTPConnection(address, timeout=TIME_LIMIT)
        lifetime = {"X-aws-ec2-metadata-token-ttl-seconds": "21600"}
        self.token = None if self._is_disabled else self._ask("PUT", "api/token", lifetime)

    def target_state(self) -> str:
        return self._read("autoscaling/target-lifecycle-state") or ""

    def spot_notice(self) -> dict[str, str] | None:
        text = self._read("spot/instance-action")
        return None if text is None else json.loads(text or "{}")

    def credentials(self) -> list[str]:
        """Returns the key, the secret and the session token, or nothing."""
        if self._is_disabled:
            names = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")
            values = [os.environ.get(name, "") for name in names]
        else:
            role = self._read("iam/security-credentials/")
            fields = json.loads((role and self._read("iam/security-credentials/" + role)) or "{}")
            values = [fields.get(name, "") for name in ("AccessKeyId", "SecretAccessKey", "Token")]
        return values if values[0] else []

    def _read(self, path: str) -> str | None:
        return self._ask("GET", "meta-data/" + path, {"X-aws-ec2-metadata-token": self.token}) if self.token else None

    def _ask(self, method: str, path: str, headers: dict[str, str]) -> str | None:
        try:
            self._connection.request(method, "/latest/" + path, headers=headers)
            reply = self._connection.getresponse()
            return {200: reply.read().decode(errors="replace").strip(), 404: ""}.get(reply.status)
        except (OSError, HTTPException):
            # The next question gets a new connection.
            self._connection.close()
            return None
