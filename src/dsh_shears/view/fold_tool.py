"""The definition of the tool with which the model asks for a cut."""

NAME = "shears_fold"
DEFINITION = {
    "name": NAME,
    "description": (
        "Free context: replace finished turns or steps with a note of your own, once their detail is no longer needed. "
        "Each fold makes all after it miss the prompt cache once, so fold seldom, and much at a time. "
        "Name each end by a few words quoted exactly from a user message, or from your own text or tool arguments."
    ),
    "parameters": {
        "type": "object",
        "properties": {
            "from": {"type": "string", "description": "Words from the first turn or step to fold."},
            "to": {"type": "string", "description": "Words from the last. Without it, all up to the work in hand."},
            "note": {
                "type": "string",
                "description": "What was asked, found, decided and changed in them, with exact names.",
            },
        },
        "required": ["from", "note"],
        "additionalProperties": False,
    },
}


def is_among(definitions: str) -> bool:
    return f'"{NAME}"' in definitions
