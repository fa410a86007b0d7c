"""A small project with an open pull request, and checkouts of it as CI hosts make them."""

import copy
import shutil

from tests.helpers.repositories import RepositoryBuilder


def function(name, branches):
    return (
        f"def {name}(x):\n"
        + "".join(f"    if x == {n}:\n        x += {n}\n" for n in range(branches))
        + "    return x\n"
    )


class Project(RepositoryBuilder):
    def copy(self, path):
        other = copy.copy(self)
        other.path = shutil.copytree(self.path, path)
        return other

    def checkout(self, path, ref="refs/pull/1/merge", *options, sparse=None):
        """One ref, on a detached head, and no branch. `sparse` names the only folder to check out."""
        clone = RepositoryBuilder(path)
        clone.git("remote", "add", "origin", self.path.as_uri())
        clone.git("fetch", "--quiet", "--no-tags", *options, "origin", f"+{ref}:refs/checked-out")
        if sparse:
            clone.git("sparse-checkout", "set", sparse)
        clone.git("checkout", "--quiet", "--detach", "refs/checked-out")
        return clone


def build_project(path):
    """`parse` has often been fixed, along with the grammar. `feature` extends it, adds `emit` and shortens `trim`."""
    project = Project(path)
    project.commit("Start", {"src/util.py": function("trim", 3), "legacy/old.py": function("old", 1)})
    for count in range(1, 7):
        files = {"src/parser.py": function("parse", count), "src/grammar.py": f"RULES = {count}\n"}
        project.commit(f"Fix crash in the parser, BUG-{count}", files, day=count * 100)
    project.commit("Extend the old code, OLD-1", {"legacy/old.py": function("old", 2)})
    project.switch("feature", create=True)
    project.commit("Parse more", {"src/parser.py": function("parse", 9) + "\n\n" + function("emit", 1)})
    project.commit("Trim less", {"src/util.py": function("trim", 2)})
    project.switch("main")
    project.commit("Add a tool", {"src/tool.py": function("tool", 1)})
    project.git("switch", "--quiet", "--detach")
    project.git("update-ref", "refs/pull/1/merge", project.merge("feature"))
    project.switch("main")
    project.git("config", "uploadpack.allowFilter", "true")
    return project
