"""The action's comment, against a stand-in for GitHub's API that follows its REST reference for issue comments."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from action import comment
from faultcast.git.code_host import host_at
from faultcast.report.views.comment import Comment
from tests.helpers.github import Job
from tests.helpers.repositories import RepositoryBuilder

HEAD = "c0ffee" * 6 + "0123"
BLOB = "https://github.example/shop/till/blob"
BOT = "github-actions[bot]"
TOKENS = {"workflow": BOT, "read-only": BOT, "personal": "maintainer"}
PASSAGE = {"path": "src/tax.py", "start_line": 10, "end_line": 18, "name": "rate", "reasons": ["removes a guard"]}
ITEM = {"commit": HEAD, "subject": "Tax", "risk": 0.314, "standing": 0.92, "peers": 300, "reasons": ["writes 90 lines"]}
REVIEW = {"head": HEAD, "items": [ITEM], "passages": [PASSAGE], "cautions": []}


class Api(BaseHTTPRequestHandler):
    def answer(self, method, url, token, body):
        comments = self.server.comments
        if self.server.outage or token not in TOKENS:
            return self.server.outage or 401, {"message": "No"}
        if (url.path == "/api/v3/user" and TOKENS[token] == BOT) or (method != "GET" and token == "read-only"):
            return 403, {"message": "Resource not accessible by integration"}
        if method != "GET" and not 0 < len(body or "") <= 65_536:
            return 422, {"message": "Validation Failed"}
        match method, url.path.removeprefix("/api/v3/").split("/"):
            case "GET", ["user"]:
                return 200, {"login": TOKENS[token]}
            case "GET", ["repos", "shop", "till", "issues", "7", "comments"]:
                query = {name: int(value) for name, (value,) in parse_qs(url.query).items()}
                size = min(query.get("per_page", 30), 100)
                return 200, comments[(query.get("page", 1) - 1) * size :][:size]
            case "POST", ["repos", "shop", "till", "issues", "7", "comments"]:
                return 201, self.server.add(TOKENS[token], body)
            case "PATCH", ["repos", "shop", "till", "issues", "comments", number]:
                comments[int(number) - 1000]["body"] = body
                return 200, comments[int(number) - 1000]
        return 404, {"message": "Not Found"}

    def do_GET(self):
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
        token = (self.headers["Authorization"] or "").removeprefix("Bearer ")
        status, content = self.answer(self.command, urlsplit(self.path), token, sent.get("body"))
        headers = {}
        if self.server.limits and self.path.endswith("/user"):
            status, headers, content = self.server.limits.pop()
        self.server.writes += [self.command] * (self.command != "GET" and status < 300)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    do_POST = do_PATCH = do_GET

    def log_message(self, *_):
        pass


class GitHub(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Api)
        self.comments, self.writes, self.limits, self.outage = [], [], [], None
        self.variables = {"GITHUB_SERVER_URL": "https://github.example", "GITHUB_REPOSITORY": "shop/till"}
        self.variables |= {"GITHUB_API_URL": f"http://127.0.0.1:{self.server_port}/api/v3", "no_proxy": "127.0.0.1"}

    def add(self, login, body):
        """A deleted account's comment has no user."""
        self.comments.append({"id": 1000 + len(self.comments), "user": login and {"login": login}, "body": body})
        return self.comments[-1]

    @property
    def bodies(self):
        return [each["body"] for each in self.comments]


@pytest.fixture
def github(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with GitHub() as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def post(github, tmp_path):
    def post(token="workflow", folder=".", **changes):
        (result := tmp_path / "result.json").write_text(json.dumps(REVIEW | changes))
        comment.main(github.variables | {"RESULT": str(result), "FOLDER": folder, "TOKEN": token, "PULL_REQUEST": "7"})

    return post


def inline_tokens(text):
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text)
    return [child for token in tokens for child in token.children or ()]


def links(text):
    return [token.attrs["href"] for token in inline_tokens(text) if token.type == "link_open"]


def test_the_comment_gives_the_risk_its_standing_and_a_few_linked_passages(github, post):
    others = [PASSAGE | {"path": f"my src/é({n}).c", "start_line": n, "end_line": n, "name": None} for n in range(1, 9)]
    post(passages=[PASSAGE, *others], cautions=["The history is short."])
    (body,) = github.bodies
    for fact in ("Risk 31%", "92% of the last 300", "writes 90 lines", "rate", "removes a guard", "5 of 9", "is short"):
        assert fact in body
    wanted = ["src/tax.py#L10-L18", *(f"my%20src/%C3%A9%28{n}%29.c#L{n}-L{n}" for n in range(1, 5))]
    assert links(body) == [f"{BLOB}/{HEAD}/{place}" for place in wanted]


@pytest.mark.parametrize("token", ["workflow", "personal"])
@pytest.mark.parametrize("earlier", [0, 100, 230])
def test_one_comment_is_kept_up_to_date(github, post, token, earlier):
    for _ in range(earlier):
        github.add(None, "Looks good")
    post(token)
    post(token)
    post(token, items=[ITEM | {"risk": 0.05, "standing": None}])
    (body,) = github.bodies[earlier:]
    assert (github.writes, "Risk 5%" in body, "riskier" in body) == (["POST", "PATCH"], True, False)
    post(token, items=[], passages=[])
    assert ["no change" in body for body in github.bodies[earlier:]] == [True]


@pytest.mark.parametrize("token", ["workflow", "personal"])
def test_no_other_comment_is_edited(github, post, token):
    post(token, folder="./api/")
    (own,) = github.bodies
    github.comments.clear()
    github.add("contributor", own)
    github.add(TOKENS[token], f"> {own}")
    post(token, folder="api/v2")
    before = github.bodies
    post(token, folder="api", items=[])
    post(token, folder="./api/")
    assert github.bodies == [*before, own]


def test_too_few_peers_give_no_standing(github, post):
    post(items=[ITEM | {"standing": 0.0, "peers": 3}], passages=[PASSAGE | {"reader_score": 40, "concern": "Stale."}])
    assert ("Risk 31%" in github.bodies[0], "changes here" in github.bodies[0]) == (True, False)


def test_each_names_the_riskiest_commit(github, post):
    post(items=[ITEM, ITEM | {"commit": "abcdef0123" * 4, "risk": 0.5}, ITEM])
    assert "Risk 50%: the chance that its riskiest commit, abcdef012," in github.bodies[0]


@pytest.mark.parametrize(
    ("token", "outage", "said"),
    [("read-only", None, "pull-requests: write"), ("old", None, "401"), ("workflow", 502, "502")],
)
def test_a_refusal_is_one_notice(github, post, capsys, token, outage, said):
    github.outage = outage
    post(token)
    (line,) = capsys.readouterr().out.splitlines()
    assert (line.startswith("::notice::"), said in line, github.bodies) == (True, True, [])


@pytest.mark.parametrize(
    "limit",
    [
        (403, {"x-ratelimit-remaining": "0"}, {}),
        (403, {"retry-after": "60"}, {}),
        (403, {}, {"message": "You have exceeded a secondary rate limit."}),
        (429, {}, {}),
    ],
)
def test_a_rate_limit_is_no_missing_permission_and_posts_nothing_twice(github, post, capsys, limit):
    post("personal")
    github.limits.append(limit)
    post("personal")
    said = capsys.readouterr().out
    assert (github.writes, "rate limit" in said, "pull-requests: write" in said) == (["POST"], True, False)


PIECES = [
    *"\\`*_[]()<>|~&$#!:@/\n -",
    "team",
    "12",
    "https://a.example",
    "www.a.example",
    "<img src=a>",
    "-->",
    "&amp;",
]


@given(st.lists(st.sampled_from(PIECES), min_size=1).map("".join))
@example("](https://a.example) @team fixes #12 :smile: <!--")
@example("\udcff\n::error::")
def test_users_text_stays_text(text):
    passage = PASSAGE | {"path": f"a{text}", "name": text, "reasons": [f"like {text}", f"{text}."]}
    review = REVIEW | {"items": [ITEM | {"reasons": [text]}], "passages": [passage]}
    body = comment.comment_text(
        Comment(review | {"cautions": [text]}, host_at("https://github.example/shop/till"), text)
    )
    tokens = inline_tokens(body)
    assert {token.type for token in tokens} <= {"text", "strong_open", "strong_close", "link_open", "link_close"}
    (link,) = links(body)
    assert unquote(link, errors="surrogateescape") == f"{BLOB}/{HEAD}/a{text}#L10-L18"
    assert not [token for token in tokens if re.search(r"[@#]\w|://|www\.|:\w+:", token.content)]


def test_the_action_comments_before_its_gate_fails(shared_project, github, tmp_path):
    checkout = shared_project.checkout(tmp_path / "code")
    job = Job(tmp_path / "runner", checkout.path, "main", variables=github.variables, comment="true", fail_above="0")
    assert job.failed_step == "Apply the gate", job.log
    passages, (body,) = json.loads(job.output("json"))["passages"], github.bodies
    assert passages
    assert links(body) == [
        f"{BLOB}/{checkout.head}/{each['path']}#L{each['start_line']}-L{each['end_line']}" for each in passages[:5]
    ]


@pytest.mark.parametrize(
    ("base", "inputs"), [("main", {"comment": "true", "token": "read-only"}), ("main", {}), ("", {"comment": "true"})]
)
def test_without_a_comment_the_summary_has_the_report(shared_project, github, tmp_path, base, inputs):
    checkout = shared_project.checkout(tmp_path / "code")
    job = Job(tmp_path / "runner", checkout.path, base, variables=github.variables, **inputs)
    assert (job.failed_step, github.bodies, "src/parser.py" in job.summary) == (None, [], True), job.log
    assert ("job summary" in job.log) == ("token" in inputs)


def test_a_change_that_stands_low_and_has_no_finding_gets_one_line(github, post):
    post(items=[ITEM | {"risk": 0.02, "standing": 0.3}], cautions=["The history is short."])
    marker, line = github.bodies[0].splitlines()
    assert (marker, "no finding, and a risk of 2%" in line) == ("<!-- faultcast . -->", True)


@pytest.mark.parametrize("source", [True, False])
def test_the_comment_leads_with_findings_then_fixes_passages_and_tests(github, tmp_path, faultcast, source):
    repo = RepositoryBuilder(tmp_path / "till")
    bug = "def rate(price):\n    fence = '``` @team'\n    return price / (price - 1)\n"
    cured = bug.replace("(price - 1)", "max(price - 1, 1)")
    repo.commit("Start", {"tax.py": bug, "tests/test_tax.py": "import tax\n"})
    fix = repo.commit("Fix division by zero", {"tax.py": cured, "tests/test_tax.py": "import tax\ntax.rate(1)\n"})
    repo.commit("Simplify", {"tax.py": bug.replace("fence", "wall")})
    result, more = tmp_path / "result.json", [] if source else ["--no-source"]
    faultcast("review", "HEAD", "--repo", repo.path, "--output", result, *more)
    low = json.loads(result.read_text())
    low["items"][0] |= {"standing": 0.1, "peers": 50}
    result.write_text(json.dumps(low))
    comment.main(
        github.variables | {"RESULT": str(result), "FOLDER": str(repo.path), "TOKEN": "workflow", "PULL_REQUEST": "7"}
    )

    (body,) = github.bodies
    assert re.findall("(?m)^### (.*)", body)[1:] == [
        "To check",
        "Fixed here before",
        "Read first",
        "Tests to run first",
    ]
    assert f"https://github.example/shop/till/commit/{fix}" in links(body)
    fences = [token.content for token in MarkdownIt().parse(body) if token.type == "fence"]
    assert ("division by zero" in body, "price" in body) == (source, source)
    assert fences[1:] == (["wall = '``` @team'\nreturn price / (price - 1)\n"] if source else [])
    assert not [token for token in inline_tokens(body) if "@team" in token.content]
