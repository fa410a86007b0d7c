"""The action, the GitLab job and the hook, run as their hosts run them."""

import json
import os
import re
import shutil
import sys
from importlib.resources import files

import jsonschema
import pytest
import yaml

from tests.helpers.github import ACTION, OFFLINE_PIP, PROGRAMS, ROOT, Job, bash, event_variables, run
from tests.helpers.pull_requests import function
from tests.helpers.repositories import RepositoryBuilder

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the scripts need a POSIX shell")

EXAMPLES = dict(re.findall(r"```yaml\n# (\S+)\n(.*?)```", (ROOT / "docs/ci.md").read_text("utf-8"), re.DOTALL))


def scored(result):
    return result["base"], [(item["risk"], item["files"], item["lines_added"]) for item in result["items"]]


def add_peers(project):
    """Enough small changes that the next has a standing."""
    for number in range(12):
        project.commit("Raise a limit", {"src/limits.py": f"LIMIT = {number}\n"})


@pytest.fixture
def expected(faultcast, shared_project):
    """The score of a range, from the whole repository."""
    return lambda revisions: scored(faultcast("review", revisions, "--repo", shared_project.path, "--format=json").json)


@pytest.fixture
def another_owner(tmp_path):
    """Gives the variables under which git takes a checkout for someone else's. Its origin stays the user's own."""

    def variables(checkout):
        (git := tmp_path / "bin" / "git").parent.mkdir()
        git.write_text(f'#!/bin/sh\nGIT_TEST_ASSUME_DIFFERENT_OWNER=1 exec "{shutil.which("git")}" "$@"\n')
        git.chmod(0o755)
        setting = ["remote.origin.uploadpack", "env -u GIT_TEST_ASSUME_DIFFERENT_OWNER git-upload-pack"]
        run(["git", "config", *setting], checkout)
        return {"PATH": f"{git.parent}:{os.environ['PATH']}"}

    return variables


def test_the_action_reviews_a_shallow_detached_merge(shared_project, tmp_path):
    checkout = shared_project.checkout(tmp_path / "work space", "refs/pull/1/merge", "--depth=1")
    checkout.write(dict.fromkeys(["venv.py", "pip.py"], "raise SystemExit('the checked-out code ran')"))
    job = Job(tmp_path / "runner temp", checkout.path, base="main", install=True)
    assert job.failed_step is None, job.log
    assert job.values["steps.install.outputs.programs"].startswith(str(tmp_path))
    assert checkout.git("rev-list", "--count", "HEAD") == shared_project.git("rev-list", "--count", "refs/pull/1/merge")
    assert job.summary == job.output("markdown")
    assert "2 commits · 2 files" in job.summary  # Not the file that main gained meanwhile.
    assert job.rules == {"read-first", "missing-file"}
    assert list((tmp_path / "runner temp" / "faultcast-cache").iterdir())
    assert checkout.git("status", "--porcelain").split() == ["??", "pip.py", "??", "venv.py"]


def test_the_action_reports_before_its_gate_fails(shared_project, tmp_path):
    shared_project.checkout(tmp_path / "code", "refs/heads/feature")
    job = Job(tmp_path / "runner", tmp_path, base="main", path="code", fail_above="0%", options="--top=1\n\n --each \n")
    assert job.failed_step == "Apply the gate", job.log
    assert "riskiest first" in job.summary
    assert job.rules == {"read-first", "missing-file"}


@pytest.mark.parametrize(("limit", "failed_step"), [("50%", "Apply the gate"), ("100%", None)])
def test_the_action_gates_on_standing(project, tmp_path, limit, failed_step):
    add_peers(project)
    project.switch("large", create=True)
    project.commit("Parse much more", {"src/parser.py": function("parse", 60)})
    job = Job(tmp_path / "runner", project.path, "main", fail_standing=limit)
    assert (job.failed_step, "riskier than" in job.summary) == (failed_step, True), job.log


def test_the_action_scans_a_push(shared_project, tmp_path):
    checkout = shared_project.checkout(tmp_path / "code", "refs/heads/main", "--depth=1")
    job = Job(tmp_path / "runner", checkout.path, fail_standing="0%")
    assert (job.failed_step, job.rules) == (None, {"risky-file"}), job.log
    assert "9 commits" in job.summary


@pytest.mark.parametrize("base", ["main", "release"])
def test_pull_request_target_scores_the_request_without_checking_it_out(project, tmp_path, expected, base):
    project.git("branch", "release", "main")
    project.commit("Move on", {"faultcast.toml": "top = 1"})
    checkout, head = project.checkout(tmp_path / "code", "main", "--depth=1"), project.git("rev-parse", "feature")
    event = {"event": "pull_request_target", "head": head}
    job = Job(tmp_path / "runner", checkout.path, base, **event, upload_sarif="true")
    assert (scored(job.result), job.result["head"]) == (expected("main..feature"), head)
    assert (checkout.head, checkout.git("status", "--porcelain")) == (project.head, "")
    assert list(job.used) == ["actions/setup-python", "actions/cache/restore"]


def test_pull_request_target_without_the_action_says_what_to_fetch(shared_project, tmp_path, expected):
    checkout = shared_project.checkout(tmp_path / "code", "main", "--depth=1")
    checkout.git("update-ref", "refs/remotes/origin/main", "HEAD")
    variables = event_variables(tmp_path, "pull_request_target", "main", shared_project.git("rev-parse", "feature"))
    assert review_in(checkout, variables | {"GITHUB_EVENT_PATH": tmp_path / "gone"}).returncode == 2
    assert bash(review_in(checkout, variables).stdout.split("`")[1], checkout.path, {}).returncode == 0
    assert scored_in(checkout, variables) == expected("main..feature")


def test_a_pull_request_and_its_base_upload_one_category(project, tmp_path):
    jobs = [Job(tmp_path / f"on {base}", project.path, base, upload_sarif="true") for base in ("", "feature")]
    pushed, pulled = (job.used["github/codeql-action/upload-sarif"] for job in jobs)
    assert pushed["category"] == pulled["category"]
    assert "actions/cache/save" in jobs[0].used


@pytest.mark.parametrize("depth", [["--depth=1"], []])
def test_a_sparse_checkout_gets_its_content(shared_project, tmp_path, expected, depth):
    options = ["--filter=blob:none", *depth]
    checkout = shared_project.checkout(tmp_path / "code", "refs/pull/1/merge", *options, sparse="legacy")
    job = Job(tmp_path / "runner", checkout.path, "main")
    assert scored(job.result) == expected("refs/pull/1/merge")
    assert "?" not in checkout.git("rev-list", "--objects", "--missing=print", "HEAD")
    assert ("::warning" in job.log, (checkout.path / "src").exists()) == (False, False)


@pytest.mark.parametrize("path", ["code", "code/src"])
def test_a_container_job_trusts_its_own_checkout(shared_project, tmp_path, another_owner, path):
    checkout = shared_project.checkout(tmp_path / "code", "refs/pull/1/merge", "--depth=1")
    job = Job(tmp_path / "runner", tmp_path, "main", path=path, variables=another_owner(checkout.path))
    assert (job.result["items"][0]["files"], "::warning" in job.log) == (2, False)


def test_another_user_s_repository_outside_the_workspace_gets_its_command(project, tmp_path, another_owner):
    (workspace := tmp_path / "workspace").mkdir()
    variables = another_owner(project.path) | {"GIT_CONFIG_GLOBAL": tmp_path / "config"}
    job = Job(tmp_path / "runner", workspace, path=str(project.path / "src"), variables=variables)
    assert (job.failed_step, "belongs to another user" in job.log, "fetch" in job.log) == ("Run faultcast", True, False)
    assert bash(job.log.split("`")[1], tmp_path, variables).returncode == 0
    assert run([PROGRAMS / "faultcast", "scan"], project.path / "src", variables).returncode == 0


def test_a_base_that_cannot_be_fetched_gets_its_command(shared_project, tmp_path):
    checkout = shared_project.checkout(tmp_path / "code", "refs/heads/feature")
    checkout.git("remote", "set-url", "origin", str(tmp_path / "gone"))
    job = Job(tmp_path / "runner", checkout.path, base="main")
    assert (job.failed_step, "fetch-depth: 0" in job.log) == ("Run faultcast", True)
    checkout.git("remote", "set-url", "origin", shared_project.path.as_uri())
    assert bash(re.search("`(git fetch.*?)`", job.log)[1], checkout.path, {}).returncode == 0
    assert run([PROGRAMS / "faultcast", "review"], checkout.path, {"GITHUB_BASE_REF": "main"}).returncode == 0


@pytest.mark.parametrize("name", ["command", "path", "fail_above", "fail_standing", "options", "base"])
def test_no_input_is_run_as_code(project, tmp_path, name):
    inputs = {"base": "feature", name: "\"'; touch ran; $(touch ran) `touch ran` #"}
    job = Job(tmp_path / "runner", project.path, **inputs)
    assert job.failed_step == "Run faultcast"
    assert not list(tmp_path.rglob("ran"))
    assert not any("${{" in step.get("run", "") for step in ACTION["runs"]["steps"])


def test_the_yaml_follows_the_hosts_schemas():
    schemas = files("check_jsonschema.builtin_schemas") / "vendor"
    jsonschema.validate(ACTION, json.loads((schemas / "github-actions.json").read_bytes()))
    jsonschema.validate(
        yaml.safe_load(EXAMPLES[".gitlab-ci.yml"]), json.loads((schemas / "gitlab-ci.json").read_bytes())
    )


@pytest.mark.skipif(
    not shutil.which("actionlint") or not shutil.which("shellcheck"), reason="needs actionlint, shellcheck"
)
def test_actionlint_passes(tmp_path):
    """It reads steps only in a workflow, so the action's are put in one."""
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    steps = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}
    example = EXAMPLES[".github/workflows/faultcast.yml"].replace("OWNER/faultcast@REVISION", "./")
    repository = RepositoryBuilder(tmp_path)
    repository.write({".github/workflows/steps.yml": yaml.safe_dump(steps), ".github/workflows/example.yml": example})
    shutil.copy(ROOT / "action.yml", tmp_path)
    done = run(["actionlint"], tmp_path)
    assert done.returncode == 0, done.stdout


def gitlab_variables(project, *, merged=False):
    variables = {"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main"}
    variables["CI_MERGE_REQUEST_DIFF_BASE_SHA"] = project.git("merge-base", "main", "feature")
    return variables | {"CI_MERGE_REQUEST_TARGET_BRANCH_SHA": project.git("rev-parse", "main") if merged else ""}


def review_in(checkout, variables):
    return run([PROGRAMS / "faultcast", "review", "--format=json", "--output=../review.json"], checkout.path, variables)


def scored_in(checkout, variables):
    done = review_in(checkout, variables)
    assert done.returncode == 0, done.stdout
    return scored(json.loads((checkout.path.parent / "review.json").read_bytes()))


@pytest.mark.parametrize("ref", ["refs/pull/1/merge", "refs/heads/feature", "main"])
def test_the_gitlab_job(shared_project, tmp_path, ref):
    job, checkout = yaml.safe_load(EXAMPLES[".gitlab-ci.yml"])["faultcast"], shared_project.checkout(tmp_path, ref)
    variables = {} if ref == "main" else gitlab_variables(shared_project, merged="merge" in ref)
    done = bash("\n".join(job["script"]), checkout.path, variables | {"PATH": f"{PROGRAMS}:{os.environ['PATH']}"})
    assert done.returncode == 0, done.stdout
    findings = json.loads((tmp_path / job["artifacts"]["reports"]["codequality"]).read_bytes())
    paths = {finding["location"]["path"] for finding in findings}
    assert paths - {"src/util.py"} == (set() if ref == "main" else {"src/parser.py"})


@pytest.mark.parametrize(("ref", "revisions"), [("refs/heads/feature", "main..feature"), ("refs/pull/1/merge",) * 2])
def test_a_fork_s_stale_main_is_not_the_base_on_gitlab(shared_project, tmp_path, expected, ref, revisions):
    fork = shared_project.checkout(tmp_path / "fork", ref)
    fork.git("update-ref", "refs/remotes/origin/main", shared_project.git("rev-parse", "main~6"))
    assert scored_in(fork, gitlab_variables(shared_project, merged="merge" in ref)) == expected(revisions)


def test_a_shallow_clone_on_gitlab_is_told_its_setting(shared_project, tmp_path):
    checkout = shared_project.checkout(tmp_path / "code", "refs/heads/feature", "--depth=1")
    done = review_in(checkout, gitlab_variables(shared_project))
    assert (done.returncode, "GIT_DEPTH" in done.stdout) == (2, True)


@pytest.mark.parametrize("host", ["github", "gitlab"])
def test_a_branch_that_ends_in_a_merge_is_no_trial_merge(project, tmp_path, host):
    fork = project.git("merge-base", "main", "feature")
    project.git("switch", "--quiet", "--create", "topic", fork)
    project.commit("Add a topic", {"src/topic.py": function("topic", 1)})
    project.switch("feature")
    head = project.merge("topic")
    project.git("switch", "--quiet", "--detach")
    variables = (
        gitlab_variables(project) if host == "gitlab" else event_variables(tmp_path, "pull_request", "main", head)
    )
    base, [(_, files, _)] = scored_in(project, variables)
    assert (base, files) == (fork, 3)


def test_the_hook_informs_and_stops_a_commit_only_above_a_limit(project, tmp_path):
    source = RepositoryBuilder(tmp_path / "faultcast")
    shutil.copytree(ROOT / "src", source.path / "src", ignore=shutil.ignore_patterns("__pycache__"))
    names = (".pre-commit-hooks.yaml", "pyproject.toml", "README.md", "LICENSE")
    revision = source.commit("Release", {name: (ROOT / name).read_bytes() for name in names})
    example = EXAMPLES[".pre-commit-config.yaml"].replace("REVISION", revision)
    example = example.replace("https://github.com/OWNER/faultcast", str(source.path))
    variables = OFFLINE_PIP | {"PRE_COMMIT_HOME": tmp_path / "hooks"}
    commit = ["git", "-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "--all", "--message=Extend"]

    add_peers(project)
    before = project.commit("Add the hook", {".pre-commit-config.yaml": example.replace("90%", "0%")})
    assert run([PROGRAMS / "pre-commit", "install"], project.path, variables).returncode == 0
    project.write({"src/parser.py": function("parse", 9)})
    stopped = run(commit, project.path, variables)
    assert (project.head, "--fail-standing 0%" in stopped.stdout) == (before, True), stopped.stdout

    project.write({".pre-commit-config.yaml": re.sub(r".*args:.*\n", "", example)})
    passed = run(commit, project.path, variables)
    assert project.head != before, passed.stdout
    assert "src/parser.py" in passed.stdout

    project.write({"src/tool.py": None})
    deleted = run(commit, project.path, variables)
    assert "Review of the staged change" in deleted.stdout
