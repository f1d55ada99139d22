"""An operation over HTTP: parse its parameters strictly, run it, and choose the status. See docs/dev/routes.md."""

import msgspec
from msgspec import Struct

from dsh_shears.bridge.rpc import failure
from dsh_shears.locale.errors import STATUS, Code, ShearsError
from dsh_shears.params.declare import Params, checked
from dsh_shears.server.operations import OPERATIONS, Context

FIELD_CODES: dict[str, Code] = {"sessionId": "invalid-session", "messageId": "invalid-target", "text": "invalid-text"}


class Http(Struct, rename="camel"):
    route: str
    method: str
    query: dict[str, str]
    content_type: str
    body: str


def _parse(http: Http, params: type[Params]) -> Params:
    try:
        if http.method == "GET":
            return msgspec.convert(http.query, params, strict=False)
        if http.content_type.partition(";")[0].strip().lower() != "application/json":
            raise ShearsError("invalid-body", "content-type")
        if http.query:  # `?dry=true` must not be passed over
            raise ShearsError("invalid-body", "query")
        return msgspec.json.decode(http.body, type=params)
    except (msgspec.DecodeError, RecursionError) as error:
        cause = str(error)
        named = (
            code for name, code in FIELD_CODES.items() if f"`$.{name}`" in cause or f"required field `{name}`" in cause
        )
        refusal = ShearsError("invalid-body", "parse", cause=cause)
        refusal.code = next(named, refusal.code)
        raise refusal from None


def serve(http: Http, context: Context) -> dict[str, object]:
    """The body goes out as text, so the bridge passes it on unparsed."""
    try:
        operation = OPERATIONS.get(http.route)
        if operation is None:
            raise ShearsError("stale-install")
        if http.method != operation.method:
            raise ShearsError("method-not-allowed", method=operation.method)
        status, body = 200, operation.run(context, checked(_parse(http, operation.params)))
    except Exception as error:
        failed = failure(error)
        status, body = STATUS[failed.code], {"error": failed}
    return {"status": status, "body": msgspec.json.encode(body).decode()}
