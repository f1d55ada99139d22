"""The passages of a conversation in an FTS5 table in memory. One thread may use it at a time."""

import sqlite3
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from dsh_shears.recall.query import Term, indexed

PASSAGE_BYTES = 600  # of UTF-8: about 100 English words, or 200 Chinese characters
ROW_BUDGET = 2_500  # passages scored for one query; the commonest terms are left out to stay inside it
_BREAKS = ("\n", ". ", "。", "！", "？")


class Document(NamedTuple):
    """A message's text, kept as UTF-8, which is small and quick to scan."""

    seq: int
    talk: bytes  # what the user or the model said
    work: bytes  # tool arguments and output, and what the host put in
    weight: float  # how likely its talk is to hold an answer, whatever the query


class Passage(NamedTuple):
    seq: int
    talk: bool
    start: int  # characters into the document's talk or work
    end: int


class Index:
    def __init__(self) -> None:
        self.documents: dict[int, Document] = {}
        self.passages: dict[int, Passage] = {}  # by row of the table
        self._rows: dict[int, range] = {}  # by seq
        self.talk_rows: dict[int, list[int]] = {}  # by seq
        self._next_row = 0
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        self._db.execute("PRAGMA temp_store = MEMORY")
        self._db.execute("CREATE VIRTUAL TABLE passages USING fts5(text, content='', tokenize='porter unicode61')")

    def __del__(self) -> None:
        self._db.close()

    def put(self, documents: Iterable[Document]) -> None:
        """Add those that are new, and replace those that changed."""
        rows: list[tuple[int, str]] = []
        for document in documents:
            if self.documents.get(document.seq) == document:
                continue
            self._remove(document.seq)
            first = self._next_row
            for passage, text in _passages(document):
                self.passages[self._next_row] = passage
                rows.append((self._next_row, indexed(text)))
                self._next_row += 1
            self.documents[document.seq], self._rows[document.seq] = document, range(first, self._next_row)
            self.talk_rows[document.seq] = [row for row in self._rows[document.seq] if self.passages[row].talk]
        with self._db:
            self._db.executemany("INSERT INTO passages(rowid, text) VALUES (?, ?)", rows)

    def keep_only(self, seqs: Container[int]) -> None:
        with self._db:
            for seq in [seq for seq in self.documents if seq not in seqs]:
                self._remove(seq)

    def _remove(self, seq: int) -> None:
        """A table that keeps no text forgets a row by being given the text again."""
        if document := self.documents.pop(seq, None):
            del self.talk_rows[seq]
            for row, (_, text) in zip(self._rows.pop(seq), _passages(document), strict=True):
                del self.passages[row]
                self._db.execute(
                    "INSERT INTO passages(passages, rowid, text) VALUES ('delete', ?, ?)", (row, indexed(text))
                )

    def text(self, row: int) -> str:
        seq, talk, start, end = self.passages[row]
        return (self.documents[seq].talk if talk else self.documents[seq].work).decode()[start:end]

    def talk_with(self, word: str) -> list[int]:
        """The rows of talk that have a word, which is made of letters and digits."""
        rows = self._db.execute("SELECT rowid FROM passages(?)", (f'"{indexed(word)}"',))
        return [row for (row,) in rows if self.passages[row].talk]

    def scores(self, terms: list[Term]) -> Iterator[tuple[Term, list[tuple[int, float]]]]:
        """For each term, rarest first, the rows that have it, with their weighted BM25."""
        count = "SELECT count(*) FROM passages WHERE passages MATCH ?"
        score = "SELECT rowid, -bm25(passages) * ? FROM passages WHERE passages MATCH ?"
        sizes = {term: size for term in terms if (size := self._db.execute(count, (term.match,)).fetchone()[0])}
        spent = 0
        for term in sorted(sizes, key=sizes.__getitem__):
            if spent and spent + sizes[term] > ROW_BUDGET:
                return
            spent += sizes[term]
            yield term, self._db.execute(score, (term.weight, term.match)).fetchall()


def passage_chars(text: str, data: bytes) -> int:
    """How many characters of this text, whose UTF-8 is `data`, make a passage."""
    return PASSAGE_BYTES * len(text) // max(1, len(data))


def _passages(document: Document) -> Iterator[tuple[Passage, str]]:
    """Each ends with a line or a sentence, if one ends in its second half, and else at a space."""
    for talk, data in (True, document.talk), (False, document.work):
        text = data.decode()
        size, start = passage_chars(text, data), 0
        while start < len(text):
            middle, end = start + size // 2, start + size
            if end < len(text):
                end = (
                    max([text.rfind(mark, middle, end) for mark in _BREAKS]) + 1
                    or text.rfind(" ", middle, end) + 1
                    or end
                )
            yield Passage(document.seq, talk, start, end), text[start:end]
            start = end
