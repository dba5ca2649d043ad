"""The heartbeat and the completion of one lifecycle action."""

from __future__ import annotations

import hashlib
import hmac
import os
import re
import time
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import quote, urlencode, urlsplit
from urllib.request import Request, urlopen

from drain.aws.metadata import Metadata

TIME_LIMIT = 4
DOMAINS = {"cn": "amazonaws.com.cn", "eusc": "amazonaws.eu"}
# A call's answer is one of these, or else says why it failed.
OK, NO_ACTION = "no error", "no action"
# The code of a refusal begins with this.
DENIED = "AccessDenied"


def is_worth_retrying(answer: str) -> bool:
    return not answer.startswith((OK, NO_ACTION, DENIED))


class LifecycleAction:
    def __init__(self, region: str, instance: str, group: str, hook: str) -> None:
        usual = f"https://autoscaling.{region}.{DOMAINS.get(region.partition('-')[0], 'amazonaws.com')}"
        self.endpoint = os.environ.get("AWS_ENDPOINT_URL_AUTO_SCALING") or os.environ.get("AWS_ENDPOINT_URL") or usual
        self.hook = hook
        # This is the answer to the latest heartbeat.
        self.heartbeat = ""
        self._region = region
        self._form = {"AutoScalingGroupName": group, "InstanceId": instance, "LifecycleHookName": hook}
        self.credentials: list[str] = []

    def send_heartbeat(self) -> str:
        self.heartbeat = self._call({"Action": "RecordLifecycleActionHeartbeat"})
        return self.heartbeat

    def complete(self, result: str) -> str:
        return self._call({"Action": "CompleteLifecycleAction", "LifecycleActionResult": result})

    def _call(self, fields: dict[str, str]) -> str:
        kept = self.credentials
        credentials = self.credentials = kept or Metadata().credentials()
        if not credentials:
            return "instance metadata gave no credentials"
        url = self.endpoint.rstrip("/") + "/"
        body = urlencode({**fields, "Version": "2011-01-01", **self._form}, quote_via=quote).encode()
        try:
            status, text = post(Request(url, body, signed_headers(url, body, self._region, *credentials)))
        except (OSError, HTTPException) as error:
            return str(error) or type(error).__name__
        # Only the error's code is kept, since the message of a signature error repeats the session token.
        code: str = next(iter(re.findall(r"<Code>([\w.]+)<", text)), f"HTTP {status}")
        if status == 200 and fields["Action"] + "Response" in text:
            return OK
        if code == "ValidationError" and "No active Lifecycle Action found" in text:
            return NO_ACTION
        if is_worth_retrying(code) and (status == 403 or code.startswith("ExpiredToken")):
            # Credentials that have expired in a long drain are replaced at once.
            self.credentials = []
            if kept:
                return self._call(fields)
        return code


def post(request: Request) -> tuple[int, str]:
    """It follows https_proxy and no_proxy, as the SSM agent does."""
    try:
        reply = urlopen(request, timeout=TIME_LIMIT)
    except HTTPError as error:
        reply = error
    with reply:
        return reply.getcode(), reply.read().decode(errors="replace")


def signed_headers(url: str, body: bytes, region: str, key: str, secret: str, token: str) -> dict[str, str]:
    """This is Signature Version 4."""
    moment = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    scope = f"{moment[:8]}/{region}/autoscaling/aws4_request"
    address = urlsplit(url)
    headers = {"content-type": "application/x-www-form-urlencoded", "host": address.netloc, "x-amz-date": moment}
    if token:
        headers["x-amz-security-token"] = token
    names = ";".join(headers)
    lines = [f"{name}:{value}" for name, value in headers.items()]
    request = "\n".join(["POST", address.path, "", *lines, "", names, hashlib.sha256(body).hexdigest()])
    text = "\n".join(["AWS4-HMAC-SHA256", moment, scope, hashlib.sha256(request.encode()).hexdigest()])
    signature = f"AWS4{secret}".encode()
    for part in [*scope.split("/"), text]:
        signature = hmac.digest(signature, part.encode(), "sha256")
    proof = f"Credential={key}/{scope}, SignedHeaders={names}, Signature={signature.hex()}"
    return {**headers, "authorization": "AWS4-HMAC-SHA256 " + proof}
