"""The definition of the tool that lets the model read folded history."""

NAME = "shears_recall"
DEFINITION = {
    "name": NAME,
    "description": (
        "Search or read the original messages of this session that were folded into a digest, a summary or a stub. "
        "Read-only. Give exactly one of query, turn and seq. A long result ends with the next page to ask for."
    ),
    "parameters": {
        "type": "object",
        "properties": {
            "query": {"type": "string", "description": "A question, keywords or an exact string. Best matches first."},
            "turn": {"type": "integer", "description": "Read this turn."},
            "seq": {"type": "integer", "description": "Read this one message."},
            "session": {"type": "string", "description": "After a hand-off, the earlier session to read."},
            "page": {"type": "integer", "description": "Page of the result, from 1."},
        },
        "additionalProperties": False,
    },
}


def is_among(definitions: str) -> bool:
    return f'"{NAME}"' in definitions
