"""Data sets by name, from a scripted hub on 127.0.0.1."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pyarrow as pa
import pytest
from pyarrow.parquet import write_table

from nonanswer.reading.sources import is_hub_name

COMMIT = "c" * 40
READ = """
import json, sys
from nonanswer.errors import NonanswerError
from nonanswer.reading.pairs import read_pairs
for name in sys.argv[1:]:
    try:
        print(json.dumps([[each.source, each.answer, each.occurrence] for each in read_pairs(name)]))
    except NonanswerError as error:
        print(json.dumps(str(error)))
"""


def parquet(answer):
    sink = pa.BufferOutputStream()
    write_table(pa.table({"question": ["Why?"], "interview_answer": [answer]}), sink)
    return sink.getvalue().to_pybytes()


FILES = {
    "data/train-00000-of-00002.parquet": parquet("Trained."),
    "data/train-00001-of-00002.parquet": parquet("Trained."),
    "data/test-00000-of-00001.parquet": parquet("Tested."),
}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        body, status = b"{}", 200
        if "/quill/harbour" not in self.path:
            status = 404
        elif "/resolve/" in self.path:
            body = FILES[self.path.split("/", 6)[6]]
        elif "/tree/" in self.path:
            tree = [{"type": "file", "path": n, "size": len(d), "oid": digest(d)} for n, d in FILES.items()]
            body = json.dumps(tree).encode()
        else:
            siblings = [{"rfilename": name} for name in FILES]
            body = json.dumps({"id": "quill/harbour", "sha": COMMIT, "siblings": siblings}).encode()
        self.send_response(status)
        for header in [("Content-Length", len(body)), ("ETag", digest(body)), ("X-Repo-Commit", COMMIT)]:
            self.send_header(*header)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


def digest(data):
    return hashlib.sha1(data).hexdigest()


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.paths = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_a_data_set_is_read_by_name_and_a_mistyped_path_is_not_asked_for(hub, tmp_path):
    names = [f"hf://quill/{name}" for name in ("harbour", "harbour:test", "harbour:dev", "gone")]
    names.append("typo/smith-deposition")
    env = {k: v for k, v in os.environ.items() if not k.startswith("HF_") and "proxy" not in k.lower()}
    env |= {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(tmp_path / "hf")}
    done = subprocess.run([sys.executable, "-c", READ, *names], cwd=tmp_path, env=env, capture_output=True)
    train, test, no_split, no_set, typo = map(json.loads, done.stdout.splitlines())
    assert train == [["hf://quill/harbour", "Trained.", 1], ["hf://quill/harbour", "Trained.", 2]]
    assert test == [["hf://quill/harbour:test", "Tested.", 1]]
    assert "no 'dev' split" in no_split
    assert "no data set of that name" in no_set
    assert "no such file" in typo
    assert not any("typo" in path for path in hub.paths)


@pytest.mark.parametrize(
    "path", ["data/pairs", "ailsntua/QEvasion2", "Data/x", "x/y.csv", "./a/b", "a/b/c", "pairs"]
)
def test_what_could_be_a_path_is_not_a_name(path):
    assert not is_hub_name(path)
    assert is_hub_name("ailsntua/QEvasion:test")
