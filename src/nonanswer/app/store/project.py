"""A project: a folder with its transcripts, its exports and one SQLite file."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path
from threading import Lock

from nonanswer.errors import NonanswerError

FILE_NAME = "nonanswer.sqlite"
FORMAT = 1
"""The file's `user_version`."""
_APPLICATION_ID = int.from_bytes(b"nans")


class ConflictError(NonanswerError):
    """The page was out of date, so what it asked for was not done."""


class Project:
    """Open the project in `folder`, or start one there."""

    def __init__(self, folder: Path) -> None:
        if folder.exists() and not folder.is_dir():
            raise NonanswerError(f"{folder}: this is a file. Name the folder that is to hold the project.")
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder.resolve()
        self.path = self.resolve(FILE_NAME)
        if not self.path.exists():
            self.path.touch(mode=0o600)
        try:
            self._set_up()
        except sqlite3.DatabaseError as error:
            raise NonanswerError(
                f"{self.path}: cannot be opened ({error}). Restore it from a copy."
            ) from error
        self._watcher = sqlite3.connect(self.path, timeout=60, check_same_thread=False)
        self._watching = Lock()

    def _set_up(self) -> None:
        with self.connect() as db:
            [application] = db.execute("PRAGMA application_id").fetchone()
            [version] = db.execute("PRAGMA user_version").fetchone()
            if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                schema = files(__package__).joinpath("schema.sql").read_text(encoding="utf-8")
                marks = f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {FORMAT};"
                db.executescript(f"BEGIN IMMEDIATE; {schema} {marks} COMMIT;")
            elif application != _APPLICATION_ID:
                raise NonanswerError(f"{self.path}: this is not a nonanswer project. Name another folder.")
            elif version > FORMAT:
                raise NonanswerError(
                    f"{self.path}: this project has format {version}, and this version reads {FORMAT}. "
                    "Install a newer version of nonanswer."
                )

    @contextmanager
    def connect(self) -> Iterator[sqlite3.Connection]:
        """Open a connection for one thread. Write to it inside `transaction`."""
        with closing(sqlite3.connect(self.path, timeout=60, isolation_level=None)) as db:
            db.row_factory = sqlite3.Row
            # No write-ahead log: once a commit returns, the one file holds it, and can be copied alone.
            db.executescript(
                "PRAGMA foreign_keys = ON; PRAGMA synchronous = EXTRA; PRAGMA temp_store = MEMORY"
            )
            yield db

    def read_revision(self) -> int:
        """Return a number that changes whenever anything is saved."""
        with self._watching:
            return int(self._watcher.execute("PRAGMA data_version").fetchone()[0])

    def resolve(self, relative: str) -> Path:
        """Return the real path of something in the folder. A link that leads out of it is refused."""
        path = (self.folder / relative).resolve()
        if not path.is_relative_to(self.folder):
            raise NonanswerError(
                f"{relative}: this leads out of the project folder. Put a copy in the folder."
            )
        return path

    def make_folder(self, name: str) -> Path:
        """Return a subfolder, which is created if need be."""
        path = self.resolve(name)
        path.mkdir(mode=0o700, exist_ok=True)
        return path


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """Save all of the block's changes or none. What the block reads cannot change under it."""
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
