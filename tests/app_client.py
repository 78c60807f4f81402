"""A running app, and a stand-in for a browser tab that follows its links and presses its buttons."""

import secrets
import time
from threading import Thread
from urllib.parse import urlsplit

import httpx2
import lxml.html
from keywords import Keywords

from nonanswer.app.server import Server
from nonanswer.app.store import rows
from nonanswer.app.store.project import Project

BRIEFING = """\
MAYOR QUILL: Good morning. I am glad to take your questions about the harbour.

ANN ROSS: Did you sign the lease for the new pier?

MAYOR QUILL: Yes, I signed it on Monday.

ANN ROSS: Who paid for your trip to the boat show?

MAYOR QUILL: No comment.

BEN COLE: Will the ferry fares rise in the spring?

MAYOR QUILL: Our ferries are the envy of the coast, and I will not hear a word against them.

BEN COLE: Ms Thorn, how deep is the new channel?

MS THORN: Yes, well, it is nine metres deep at low tide.

ANN ROSS: Thank you both. The fishermen send their regards.

MAYOR QUILL: And I send mine to the fishermen.
"""


class RunningApp:
    def __init__(self, folder, model=None):
        self.folder, self.model = folder, model or Keywords()
        self.server = Server(Project(folder), self.model)
        self.address = self.server.address
        self._thread = Thread(target=self.server.run, args=[[self.server.listener]], daemon=True)
        self._thread.start()

    def wait(self):
        """Until every file has been read."""
        deadline = time.monotonic() + 300
        while self.server.app.queue.is_busy:
            assert time.monotonic() < deadline
            time.sleep(0.01)

    def stop(self):
        self.wait()
        self.server.should_exit = self.server.force_exit = True
        self._thread.join()

    def verdicts(self):
        with self.server.app.project.connect() as db:
            return [row.verdict for row in rows.load_included_rows(db)]

    def reviews(self):
        """Each reviewed row as (speaker, answer, label or status)."""
        return [
            (each.exchange.speaker, each.exchange.answer, each.review.label or each.review_status)
            for each in self.verdicts()
            if each.review_status
        ]


class Tab:
    def __init__(self, address, name="Ana", wait=lambda: None):
        parts = urlsplit(address)
        self._client = httpx2.Client(
            base_url=f"http://{parts.netloc}",
            headers={"X-Tab": secrets.token_hex(4)},
            trust_env=False,
            timeout=300,
        )
        self._query, self._wait = f"{parts.query}&name={name}", wait
        self.open("/")

    def open(self, path, query=""):
        return self._load(f"{path}?{self._query}&{query}")

    def reload(self):
        return self._load(self.url)

    def _load(self, url):
        self._wait()
        while True:
            response = self._client.get(url)
            assert response.status_code == 200, response.text
            self.page = lxml.html.fromstring(response.text)
            self.url = self.page.get_element_by_id("page").get("data-address", url)
            if not self.page.xpath("//*[@data-poll]"):
                return self
            time.sleep(0.05)

    def text(self, xpath="//main"):
        return " ".join(" ".join(each.text_content() for each in self.page.xpath(xpath)).split())

    @property
    def question(self):
        return self.text("//h2[@class='question']")

    def follow(self, name, nth=0):
        return self._load(self._find("a", name)[nth].get("href"))

    def press(self, name, fields=(), nth=0, status=200):
        """Send a button's form, go where the app says, and return its message. Fields go by label or name."""
        button = self._find("button", name)[nth]
        form = next(button.iterancestors("form"))
        data = {name: [v for n, v in form.form_values() if n == name] for name, _ in form.form_values()}
        names = {each.get("aria-label"): each.name for each in form.inputs}
        data |= {button.get("name"): button.get("value")} | {
            names.get(k, k): v for k, v in dict(fields).items()
        }
        data = {name: value for name, value in data.items() if name and value is not None}
        return self._follow_reply(self._client.post(form.action, data=data), status)

    def upload(self, name, content):
        files = {"file": (name, content.encode() if isinstance(content, str) else content)}
        return self._follow_reply(self._client.post(f"/files/upload?{self._query}", files=files), 200)

    def _follow_reply(self, response, status):
        assert response.status_code == status, response.text
        reply = response.json()
        if reply.get("download"):
            self.downloaded = self._client.get(reply["download"]).content
        self._load(reply.get("go") or self.url)
        return reply["message"]

    def _find(self, tag, name):
        found = [
            each for each in self.page.iter(tag) if "".join(each.xpath("text()")).strip().startswith(name)
        ]
        assert found, f"no {tag} {name!r} in: {self.text()}"
        return found
