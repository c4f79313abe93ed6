"""Someone who follows a page from top to bottom, with a web server and a cluster on loopback if it calls for them."""

import json
import re
import subprocess
import sys
import tomllib
from contextlib import ExitStack, chdir
from functools import cached_property

import pytest
from cluster.conftest import Workers
from docs.shell import Shell

from docs import parsing
from seadrift.cli import app
from seadrift.live.config import read_config
from seadrift.registry.families import FAMILIES
from seadrift.web.server import PORT, serving

_CTRL_C = 130
_SCHEDULER = re.compile(r"(tcp://)?[\w.-]+:8786")
_WITH_NO_OTHER_PROGRAMS = "(PATH=/dev/null; command_not_found_handle() {{ :; }}\n{}\n)"
_SERVER = re.compile(rf"http://(127\.0\.0\.1|localhost):{PORT}")


class Reader(ExitStack):
    def __init__(self, folder, scratch, hook):
        super().__init__()
        self._scratch, self._hook, self._names, self._excused = scratch, hook, {"__name__": "__main__"}, False
        self._shell = Shell(folder, scratch, parsing.PROGRAMS | {"seadrift": self._seadrift, "curl": self._curl})
        self.callback(self._shell.close)

    def follow(self, block):
        text, self._excused = block.text, bool(block.excuse)
        if not block.excuse:
            text = _SCHEDULER.sub(lambda _: self._workers.address, _SERVER.sub(lambda _: self._server.url, text))
        with chdir(self._shell.folder):
            if block.file:
                (self._shell.folder / block.file).write_text(text, encoding="utf-8")
            match block.language:
                case "sh":
                    self._shell.run(_WITH_NO_OTHER_PROGRAMS.format(text) if block.excuse else text)
                case "python":
                    code = compile(text, block.where, "exec")
                    if not block.excuse:
                        exec(code, self._names)
                case "toml":
                    self._load_toml(text)
                case "json":
                    self._load_json(text)
                case "text" | "js":
                    pass
                case other:
                    pytest.fail(f"Nothing would check a block of {other!r}; mark it as sh, python, toml, json or text.")

    def _load_toml(self, text):
        if project := tomllib.loads(text).get("project"):
            assert set(project["entry-points"]) <= {family.entry_points for family in FAMILIES.values()}
        else:
            (path := self._shell.folder / "shown.toml").write_text(text, encoding="utf-8")
            read_config(path)

    def _load_json(self, text):
        if "raised" in (shown := json.loads(text)):
            assert {frozenset(json.loads(body)) for *_, body in self._hook.posts} == {frozenset(shown)}

    def _seadrift(self, words):
        if self._excused:
            return parsing.seadrift(words)
        with pytest.raises(SystemExit) as ending:
            app(words, prog_name="seadrift")
        return 0 if ending.value.code == _CTRL_C else ending.value.code

    def _curl(self, words):
        """Whatever address it is given, it reaches only this test's server."""
        if self._excused:
            return 0
        route = "--noproxy", "*", "--connect-to", "::" + self._server.url.removeprefix("http://")
        done = subprocess.run(["curl", "-q", "-sS", "--fail-with-body", *route, *words], capture_output=True, text=True)
        assert not done.returncode, done.stdout + done.stderr
        sys.stdout.write(done.stdout)
        return 0

    @cached_property
    def _server(self):
        return self.enter_context(serving())

    @cached_property
    def _workers(self):
        workers = Workers(self._scratch)
        self.callback(workers.close)
        workers.restore()
        return workers
