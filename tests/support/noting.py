"""A session whose model writes notes. Each turn is about 1,100 tokens, so at these amounts a stretch is four turns.

chat = noting(Chat(host, model))     # the model answers the Nth call for notes with "noted-N." and "holds-N."
drafts(talk(chat, 6), 1)             # waits for that many entries, and returns them oldest first
"""

from faults.rig import until

FILLER = " The ferry crossed the river once more." * 130


def calls(chat):
    return [request for request in chat.model.seen("summary") if request.session is None]


def noting(chat, threshold="20k", target="16k"):
    def script(request):
        number = len(calls(chat))
        return f"- noted-{number}.\n\n**What now holds**\nholds-{number}." if request.kind == "summary" else None

    chat.model.script = script
    chat.post("autopilot/set", enabled=True, mode="notes", threshold=threshold, target=target)
    return chat


def talk(chat, turns):
    for _ in range(turns):
        chat.turn(answer=f"answer-{chat.turns + 1}.{FILLER}", steps=0)
    return chat


def entries(chat, kind):
    return [entry for entry in chat.get("history", limit=500)["entries"][::-1] if entry["kind"] == kind]


def drafts(chat, count):
    return until(lambda: len(found := entries(chat, "draft")) >= count and found)


def sheets(chat):
    return chat.get("autopilot/notes")["sheets"]


def until_cut(chat, kind="notes"):
    """Returns the first request after one more cut of that kind."""
    before = len(entries(chat, kind))
    while len(entries(chat, kind)) == before:
        assert chat.turns < 50
        talk(chat, 1)
    return chat.ask()
