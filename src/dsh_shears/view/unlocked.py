"""Long work that needs only what it has already read releases the engine's lock, so model requests need not wait."""

from collections.abc import Callable
from contextlib import AbstractContextManager

Unlocked = Callable[[], AbstractContextManager[object]]  # inside it the session must not be touched
