"""A session's topics."""

from dsh_shears.conversation import topics
from dsh_shears.conversation.protection import standing
from dsh_shears.view.view import View


def topics_of(view: View) -> list[topics.Topic]:
    """Of the turns that no checkpoint covers, dropped ones included, so that a drop moves no boundary."""
    items = [item for item in view.items if not (item.empty or item.is_checkpoint or standing(item))]
    return topics.topics(view.entries([view.edited(item) for item in items]))
