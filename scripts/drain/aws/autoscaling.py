"""The heartbeat and the completion of one lifecycle action."""

from __future__ import annotations

import hashlib
import hmac
import os
import re
import time
from enum import Enum, auto
from http.client import HTTPException
from typing import NamedTuple
from urllib.error import HTTPError
from urllib.parse import quote, urlencode, urlsplit
from urllib.request import Request, build_opener

from drain.aws.metadata import Credentials, Metadata

TIME_LIMIT = 4
DOMAINS = {"cn": "amazonaws.com.cn", "eusc": "amazonaws.eu"}


class Answer(Enum):
    OK = auto()
    NO_ACTION = auto()
    DENIED = auto()
    # Another try may work.
    FAILED = auto()


class Reply(NamedTuple):
    answer: Answer
    reason: str = ""


class LifecycleAction:
    def __init__(self, region: str, instance: str, group: str, hook: str) -> None:
        usual = f"https://autoscaling.{region}.{DOMAINS.get(region.partition('-')[0], 'amazonaws.com')}"
        self.endpoint = os.environ.get("AWS_ENDPOINT_URL_AUTO_SCALING") or os.environ.get("AWS_ENDPOINT_URL") or usual
        self.hook = hook
        self._region = region
        self._form = {"AutoScalingGroupName": group, "InstanceId": instance, "LifecycleHookName": hook}
        self._credentials: Credentials | None = None
        # It follows https_proxy and no_proxy, as the SSM agent does.
        self._opener = build_opener()

    def send_heartbeat(self) -> Reply:
        return self._call({"Action": "RecordLifecycleActionHeartbeat"})

    def complete(self, result: str) -> Reply:
        return self._call({"Action": "CompleteLifecycleAction", "LifecycleActionResult": result})

    def _call(self, fields: dict[str, str]) -> Reply:
        """Credentials that have expired in a long drain are replaced at once."""
        had_credentials = self._credentials is not None
        reply = self._call_once(fields)
        return self._call_once(fields) if had_credentials and self._credentials is None else reply

    def _call_once(self, fields: dict[str, str]) -> Reply:
        credentials = self._credentials = self._credentials or Metadata().credentials()
        if credentials is None:
            return Reply(Answer.FAILED, "instance metadata gave no credentials")
        url = self.endpoint.rstrip("/") + "/"
        body = urlencode({**fields, "Version": "2011-01-01", **self._form}, quote_via=quote).encode()
        try:
            status, text = self._post(Request(url, body, signed_headers(url, body, self._region, credentials)))
        except (OSError, HTTPException) as error:
            return Reply(Answer.FAILED, str(error) or type(error).__name__)
        # Only the error's code is kept, since the message of a signature error repeats the session token.
        code = next(iter(re.findall(r"<Code>([\w.]+)<", text)), f"HTTP {status}")
        if status == 200 and fields["Action"] + "Response" in text:
            return Reply(Answer.OK)
        if code == "ValidationError" and "No active Lifecycle Action found" in text:
            return Reply(Answer.NO_ACTION, code)
        if code.startswith("AccessDenied"):
            return Reply(Answer.DENIED, code)
        if status == 403 or code.startswith("ExpiredToken"):
            self._credentials = None
        return Reply(Answer.FAILED, code)

    def _post(self, request: Request) -> tuple[int, str]:
        try:
            reply = self._opener.open(request, timeout=TIME_LIMIT)
        except HTTPError as refusal:
            reply = refusal
        with reply:
            return reply.getcode(), reply.read().decode(errors="replace")


def signed_headers(url: str, body: bytes, region: str, credentials: Credentials) -> dict[str, str]:
    """This is Signature Version 4."""
    moment = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    scope = f"{moment[:8]}/{region}/autoscaling/aws4_request"
    address = urlsplit(url)
    headers = {"content-type": "application/x-www-form-urlencoded", "host": address.netloc, "x-amz-date": moment}
    if credentials.token:
        headers["x-amz-security-token"] = credentials.token
    names = ";".join(headers)
    lines = [f"{name}:{value}" for name, value in headers.items()]
    request = "\n".join(["POST", address.path, "", *lines, "", names, hashlib.sha256(body).hexdigest()])
    text = "\n".join(["AWS4-HMAC-SHA256", moment, scope, hashlib.sha256(request.encode()).hexdigest()])
    key = f"AWS4{credentials.secret}".encode()
    for part in [*scope.split("/"), text]:
        key = hmac.digest(key, part.encode(), "sha256")
    signature = f"Credential={credentials.key}/{scope}, SignedHeaders={names}, Signature={key.hex()}"
    return {**headers, "authorization": "AWS4-HMAC-SHA256 " + signature}
