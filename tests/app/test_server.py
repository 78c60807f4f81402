"""Who can reach the app, and what it can reach."""

import http.client
import os
import socket
import sqlite3
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from app_client import BRIEFING, Tab

from nonanswer.app.server import Server
from nonanswer.app.store.project import Project
from nonanswer.errors import NonanswerError
from nonanswer.reading.transcripts import MAX_BYTES

FORM = {"Content-Type": "application/x-www-form-urlencoded"}


def request(app, path, method="GET", headers=None, body=None, token=True):
    parts = urlsplit(app.address)
    connection = http.client.HTTPConnection(parts.netloc)
    joint = "&" if "?" in path else "?"
    connection.request(method, f"{path}{joint}{parts.query}" if token else path, body, headers or {})
    response = connection.getresponse()
    return response.status, response.read().decode()


def test_every_address_needs_the_token(app, tab):
    assert request(app, "/check?name=Ana")[0] == 200
    for path in (
        "/",
        "/check?name=Ana",
        "/app.js",
        "/nothing",
        "/?token=",
        "/?token=wrong",
        "/?token=%C3%A9",
    ):
        assert request(app, path, token=False)[0] == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "news.example"},
        {"Host": "127.0.0.1.news.example"},
        {"Origin": "http://news.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_hosts_and_sites_are_refused_even_with_the_token(app, headers):
    assert request(app, "/files/paste", "POST", FORM | headers, "text=Hello")[0] == 403
    assert not (app.folder / "transcripts").exists()


def test_it_listens_on_loopback_only_and_says_when_its_port_is_taken(app, tmp_path):
    host, port = app.server.listener.getsockname()
    assert (host, app.server.listener.family) == ("127.0.0.1", socket.AF_INET)
    with pytest.raises(NonanswerError, match=f"Port {port} cannot be used"):
        Server(Project(tmp_path / "other"), app.model, port)


def test_an_upload_over_the_limit_is_refused_before_it_is_sent(app):
    headers = {"Content-Type": "multipart/form-data; boundary=b", "Content-Length": str(2 * MAX_BYTES)}
    assert request(app, "/files/upload", "POST", headers)[0] == 413


def test_file_names_cannot_leave_the_folder(app, open_tab, tmp_path):
    tab = open_tab()
    for number, name in enumerate(
        ("../../out.txt", "..\\..\\win.txt", str(tmp_path / "abs.txt"), "..", "é" * 300)
    ):
        tab.upload(name, f"question,answer\nWhy {number}?,Because.\n")
    assert {path.name for path in tmp_path.iterdir()} <= {"project", "cache"}
    assert len(list((app.folder / "transcripts").iterdir())) == len(app.verdicts()) == 5
    assert request(app, "/download?file=../nonanswer.sqlite")[0] == 400


def test_links_cannot_leave_the_folder(app, tab, tmp_path):
    (tmp_path / "outside").mkdir()
    private = tmp_path / "outside/private.txt"
    private.write_text(BRIEFING.replace("Monday", "a private day"))
    (app.folder / "link.txt").symlink_to(private)
    (app.folder / "own.csv").write_text("question,answer\nWhy?,Because.\n")
    tab.open("/").press("Add the ticked files", {"path": ["own.csv", "link.txt", "../outside/private.txt"]})
    assert {each.exchange.source for each in app.verdicts()} == {"briefing.txt", "own.csv"}

    (app.folder / "transcripts/briefing.txt").unlink()
    (app.folder / "transcripts/briefing.txt").symlink_to(private)
    tab.open("/files/1").press("Read again")
    assert "leads out of the project folder" in tab.text()
    tab.open("/export")
    (app.folder / "exports").symlink_to(private.parent)
    assert request(app, "/export/results", "POST", FORM, "format=csv")[0] == 400
    assert list(private.parent.iterdir()) == [private]


@pytest.mark.parametrize(
    "path", ["/check?row=99", "/check?row=x", "/files/9", f"/files/{'9' * 30}", "/samples/1/code"]
)
def test_a_wrong_address_gets_a_message(app, path):
    status, text = request(app, f"{path}{'&' if '?' in path else '?'}name=Ana")
    assert status == 400 and "cannot be shown" in text


@contextmanager
def command(folder, home):
    """Run the real command, with the real model, until it is killed. Gives the first line that it prints."""
    env = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "NONANSWER_"))}
    arguments = [sys.executable, "-m", "nonanswer", "app", str(folder), "--no-browser"]
    env |= {"HOME": str(home), "TMPDIR": str(home)}
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, cwd=home, env=env) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


def test_a_kill_loses_no_decision_and_no_waiting_file(tmp_path):
    folder, home = tmp_path / "project", tmp_path / "home"
    home.mkdir()
    with command(folder, home) as address:
        tab = Tab(address)
        tab.upload("briefing.txt", BRIEFING)
        tab.open("/check").press("General")
    with sqlite3.connect(folder / "nonanswer.sqlite") as db:
        assert db.execute("SELECT person, value FROM decisions").fetchall() == [("Ana", "General")]
        db.execute("UPDATE sources SET state = 'waiting'")  # As a kill during a reading leaves it.
    with command(folder, home) as new_address:
        assert urlsplit(new_address).query != urlsplit(address).query
        assert "1 of 4 questions checked" in Tab(new_address).text()
    assert [path for path in home.rglob("*") if path.is_file()] == []
