"""Signature Version 4, for a form that is posted to Auto Scaling."""

from __future__ import annotations

import hashlib
import hmac
import time
from urllib.parse import urlsplit

from drain.aws.metadata import Credentials


def signed_headers(url: str, body: bytes, region: str, credentials: Credentials) -> dict[str, str]:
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
