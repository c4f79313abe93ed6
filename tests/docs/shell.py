"""A real bash, in which some programs are functions of this process. That spares each command its start-up."""

import os
import shlex
import subprocess
from contextlib import chdir, redirect_stdout
from pathlib import Path

_PRELUDE = """set -euo pipefail
_call() {{
    printf '%s\\0' "$(($# + 1))" "$PWD" "$@" >&{asks}
    read -r _status <&{answers}
    command -p cat {printed}
    return "$_status"
}}
"""
_FINISHED = "_finished"


class Shell:
    """Variables and the working folder last from one `run` to the next. `programs` take words and give a status."""

    def __init__(self, folder, scratch, programs):
        self.folder, self._programs = folder, programs
        self._printed, self._script = scratch / "printed", scratch / "block.sh"
        (our_asks, asks), (answers, our_answers) = os.pipe(), os.pipe()
        self._bash = subprocess.Popen(["bash"], stdin=subprocess.PIPE, cwd=folder, pass_fds=(asks, answers), text=True)
        os.close(asks), os.close(answers)
        self._asks, self._answers = os.fdopen(our_asks, "rb"), os.fdopen(our_answers, "wb", buffering=0)
        self._send(_PRELUDE.format(asks=asks, answers=answers, printed=shlex.quote(str(self._printed))))
        self._send("".join(f'{name}() {{ _call {name} "$@"; }}\n' for name in programs))

    def run(self, text):
        self._script.write_text(text, encoding="utf-8")
        self._send(f"source {shlex.quote(str(self._script))} </dev/null\n_call {_FINISHED}\n")
        name = None
        while name != _FINISHED:
            folder, name, *words = [self._word() for _ in range(int(self._word()))]
            self.folder = Path(folder)
            with chdir(folder), self._printed.open("w", encoding="utf-8") as out, redirect_stdout(out):
                status = 0 if name == _FINISHED else self._programs[name](words)
            self._answers.write(b"%d\n" % (status or 0))

    def close(self):
        self._bash.kill()
        self._answers.close(), self._asks.close()
        self._bash.communicate()

    def _send(self, text):
        self._bash.stdin.write(text)
        self._bash.stdin.flush()

    def _word(self):
        word = b""
        while (byte := self._asks.read(1)) != b"\0":
            assert byte, f"A command exited with {self._bash.wait()}."
            word += byte
        return word.decode()
