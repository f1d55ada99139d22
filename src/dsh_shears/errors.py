"""The one error that users see."""


class ShearsError(Exception):
    """A refusal or failure, as one line that gives the cause and the remedy.

    `code` is stable and kebab-case: routes return it and the panel translates it.
    `details` holds the values that a caller needs to act on the error.
    """

    def __init__(self, code: str, message: str, **details: object) -> None:
        super().__init__(message)
        self.code = code
        self.details = details
