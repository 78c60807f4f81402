"""An OpenAI-compatible server on 127.0.0.1 whose replies a test writes.

with ScriptedLlm(lambda call: call.reply("Dodging")) as server:
    load("llm:any", llm=LlmOptions(base_url=server.url)).classify(exchanges)
"""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

NON_REPLIES = ("Declining to answer", "Claims ignorance", "Clarification")


@dataclass
class Raw:
    """An HTTP response as it stands. A body that is not text is sent as JSON."""

    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)


def error(status, message="", headers=None, **fields):
    return Raw(status, {"error": {"message": message, **fields}}, headers or {})


@dataclass
class Call:
    number: int
    """0 for the first call that the server got."""
    headers: dict
    body: dict

    @property
    def system(self):
        return self.body["messages"][0]["content"]

    @property
    def user(self):
        return self.body["messages"][-1]["content"]

    @property
    def items(self):
        """Each with its answer, also where the call gives one reply, in sentences, for them all."""
        message = json.loads(self.user)
        items, sentences = message.pop("items"), message.pop("sentences", None)
        return [
            message | {"answer": " ".join(sentences.values())} | item if sentences else item for item in items
        ]

    @property
    def labels(self):
        return json.loads(re.search(r"exactly one of (\[.*\])", self.system)[1])

    @property
    def is_gate(self):
        return "Other" in self.labels

    @property
    def examples(self):
        return [json.loads(line) for line in self.system.splitlines() if line.startswith('{"question"')]

    def entries(self, label, **fields):
        """A good entry for each item. `label` is a label, or a function from an item to one."""
        found = []
        for item in self.items:
            chosen = label(item) if callable(label) else label
            if self.is_gate and chosen not in NON_REPLIES:
                chosen = "Other"
            entry = {"id": item["id"], "reason": "As scripted.", "label": chosen}
            if "sentences" in json.loads(self.user):
                found.append(entry | {"sentence": 1, "second": None} | fields)
            else:
                found.append(entry | {"quote": item["answer"], "sure": True} | fields)
        return found

    def reply(self, label, **fields):
        return json.dumps({"items": self.entries(label, **fields)})

    def completion(self, content, finish_reason="stop", refusal=None, **fields):
        message = {"role": "assistant", "content": content, "refusal": refusal}
        usage = {"prompt_tokens": len(self.system + self.user) // 4, "completion_tokens": 10}
        choices = [{"index": 0, "message": message, "finish_reason": finish_reason}]
        return Raw(200, {"object": "chat.completion", "choices": choices, "usage": usage} | fields)


class ScriptedLlm(ThreadingHTTPServer):
    """`script` takes a `Call` and returns the model's text, a `Raw` response, or None to hang up."""

    request_queue_size = 64

    def __init__(self, script=lambda call: call.reply("Explicit")):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.calls = []
        self.lock = threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        with self.server.lock:
            call = Call(len(self.server.calls), {k.lower(): v for k, v in self.headers.items()}, body)
            self.server.calls.append(call)
        response = self.server.script(call)
        if response is None:
            return
        if not isinstance(response, Raw):
            response = call.completion(response)
        data = (response.body if isinstance(response.body, str) else json.dumps(response.body)).encode()
        self.send_response(response.status)
        headers = {"content-type": "application/json", "content-length": len(data)} | response.headers
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
