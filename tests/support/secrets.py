"""Invented secrets, and a judge of leaks that shares nothing with the product's matching."""

import base64
import json
import random
import textwrap

KEY = "sk-live-9f8e7d6c5b4aQ3xW1zR0tYuP"
OTHER_KEY = "sk-live-0a1b2c3d4e5fM7nB8vC9xZaS"
PEM_LINES = textwrap.wrap(base64.b64encode(random.Random(7).randbytes(1000)).decode(), 64)
PEM = "\n".join(["-----BEGIN PRIVATE KEY-----", *PEM_LINES, "-----END PRIVATE KEY-----"])


def leaks(value, secret=KEY, size=8):
    """The runs of that many characters of the secret that are anywhere in the value. A common prefix is no secret."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    lines = PEM_LINES if secret == PEM else [secret.removeprefix("sk-live-")]
    return [run for line in lines for at in range(len(line) - size + 1) if (run := line[at : at + size]) in text]


def read_by_model(request):
    return [request.body.get("system"), request.body.get("tools"), request.messages]
