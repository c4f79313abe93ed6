"""Making an input once."""

from functools import wraps
from pathlib import Path
from tempfile import TemporaryDirectory

from ..measure import kept_folder


def kept(suffix):
    """Turns `write(path, *arguments)` into a function of the arguments that gives the path of the file or folder."""

    def decorate(write):
        @wraps(write)
        def made(*arguments):
            path = kept_folder() / "inputs" / ("-".join(map(str, [write.__name__, *arguments])) + suffix)
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                with TemporaryDirectory(dir=path.parent) as drafts:
                    write(draft := Path(drafts, path.name), *arguments)
                    draft.rename(path)
            return path

        return made

    return decorate
