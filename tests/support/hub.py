"""A loopback server that answers as GitHub Enterprise does: git over HTTP, and the REST API."""

import base64
import json
import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

from tests.support.actions import NAME, NUMBER
from tests.support.tokens import make_token

BOT = {"login": "github-actions[bot]", "type": "Bot"}
_REPO = f"/api/v3/repos/{NAME}"
_REFUSED = {"message": "Resource not accessible by integration"}


class Answer(NamedTuple):
    status: int
    body: object = None
    headers: tuple = ()


class Fault(NamedTuple):
    """Replaces the answer to one request. With no answer, the client is left waiting."""

    request: str
    answer: Answer | None
    # The server did the work, and only its answer was lost.
    acted: bool = False


class Hub(ThreadingHTTPServer):
    def __init__(self, projects, env):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.api_url = f"{self.url}/api/v3"
        self.token = make_token("github-pat", "the job's own")
        self.git_env = env | {"GIT_PROJECT_ROOT": str(projects), "GIT_HTTP_EXPORT_ALL": "1"}
        self.user, self.read_only = BOT, False
        self.labels, self.comments, self.check_runs = [], [], []
        self.reviews, self.review_comments = [], []
        # A pull request's events, oldest first, and its branch's pushes, latest first.
        self.events, self.activity = [], []
        # "METHOD path", in order.
        self.requests, self.faults = [], []
        self.before_posting = lambda: None
        self.closing = threading.Event()
        self._ids = count(1)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    @property
    def basic(self):
        return base64.b64encode(f"x-access-token:{self.token}".encode()).decode()

    def count(self, pattern):
        return sum(bool(re.search(pattern, request)) for request in self.requests)

    def add_comment(self, body, user=BOT):
        id = next(self._ids)
        url = f"{self.url}{_REPO}/issues/comments/{id}"
        self.comments.append({"id": id, "url": url, "body": body, "user": user})
        return self.comments[-1]

    def git(self, method, address, headers, body):
        if headers.get("Authorization", "").split()[1:] != [self.basic]:
            return Answer(401, b"", (("WWW-Authenticate", 'Basic realm="GitHub"'),))
        env = self.git_env | {
            "REQUEST_METHOD": method,
            "PATH_INFO": address.path,
            "QUERY_STRING": address.query,
            "CONTENT_TYPE": headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": headers.get("Content-Encoding", ""),
            "GIT_PROTOCOL": headers.get("Git-Protocol", ""),
        }
        done = subprocess.run(["git", "http-backend"], env=env, input=body, capture_output=True)
        head, content = done.stdout.split(b"\r\n\r\n", 1)
        fields = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
        return Answer(int(fields.pop("Status", "200")[:3]), content, tuple(fields.items()))

    def rest(self, method, address, headers, body):
        if headers.get("Authorization") != f"token {self.token}":
            return Answer(401, {"message": "Bad credentials"})
        if method != "GET" and self.read_only:
            return Answer(403, _REFUSED)
        data = json.loads(body) if body else {}
        match method, address.path.removeprefix(_REPO).split("/")[1:]:
            case "GET", ["api", "v3", "user"]:
                return Answer(403, _REFUSED) if self.user is BOT else Answer(200, self.user)
            case "GET", ["issues", number, "labels"] if int(number) == NUMBER:
                return self._page([{"name": label} for label in self.labels], address)
            case "GET", ["issues", number, "events"] if int(number) == NUMBER:
                return self._page(self.events, address)
            case "GET", ["activity"]:
                [ref] = parse_qs(address.query)["ref"]
                return Answer(200, [push for push in self.activity if push["ref"] == ref])
            case "GET", ["issues", number, "comments"] if int(number) == NUMBER:
                return self._page(self.comments, address)
            case "GET", ["pulls", number, "comments"] if int(number) == NUMBER:
                return self._page(self.review_comments, address)
            case _ if len(data.get("body", "")) > 65_536:
                return _invalid("body is too long (maximum is 65536 characters)")
            case "POST", ["issues", number, "comments"] if int(number) == NUMBER:
                self.before_posting()
                return Answer(201, self.add_comment(data["body"], self.user))
            case "POST", ["pulls", number, "reviews"] if int(number) == NUMBER:
                self.reviews.append(data | {"id": next(self._ids)})
                self.review_comments += (one | {"user": self.user} for one in data["comments"])
                return Answer(200, self.reviews[-1])
            case "PATCH" | "DELETE", ["issues", "comments", id]:
                [comment] = (c for c in self.comments if c["id"] == int(id))
                if method == "DELETE":
                    self.comments.remove(comment)
                    return Answer(204, b"")
                comment["body"] = data["body"]
                return Answer(200, comment)
            case "POST" | "PATCH", ["check-runs", *id]:
                return self._check_run(data, *id)
        return Answer(404, {"message": "Not Found"})

    def _page(self, items, address):
        query = {name: int(values[0]) for name, values in parse_qs(address.query).items()}
        size, page = min(query.get("per_page", 30), 100), query.get("page", 1)
        link = f'<{self.url}{address.path}?per_page={size}&page={page + 1}>; rel="next"'
        headers = (("Link", link),) if len(items) > page * size else ()
        return Answer(200, items[(page - 1) * size : page * size], headers)

    def _check_run(self, data, id=None):
        output = data["output"]
        marks = output.pop("annotations")
        if len(marks) > 50 or len(output["summary"]) > 65_535:
            return _invalid("output is too large")
        for mark in marks:
            known = mark["annotation_level"] in ("notice", "warning", "failure")
            if not (known and len(mark["title"]) <= 255 and mark["start_line"] <= mark["end_line"]):
                return _invalid("an annotation is invalid")
        if id is None:
            number = len(self.check_runs)
            url = f"{self.url}{_REPO}/check-runs/{number}"
            self.check_runs.append(data | {"id": number, "url": url, "marks": []})
        run = self.check_runs[int(id or -1)]
        run["marks"] += marks
        return Answer(201 if id is None else 200, run)


def _invalid(why):
    return Answer(422, {"message": "Validation Failed", "errors": [{"message": why}]})


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        hub, address = self.server, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = f"{self.command} {address.path}"
        hub.requests.append(request)
        fault = next((f for f in hub.faults if re.search(f.request, request)), None)
        if not fault or fault.acted:
            serve = hub.rest if address.path.startswith("/api/") else hub.git
            answer = serve(self.command, address, self.headers, body)
        if fault:
            hub.faults.remove(fault)
            answer = fault.answer
        if answer is None:
            hub.closing.wait(30)
            return
        raw = isinstance(answer.body, bytes)
        content = answer.body if raw else json.dumps(answer.body or []).encode()
        self.send_response(answer.status)
        for name, value in (*answer.headers, ("Content-Length", len(content))):
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PATCH = do_DELETE = answer

    def log_message(self, *args):
        pass
