import shlex

import pytest

from seadrift import SeadriftError, demo


def test_the_demo_scores_draws_and_suggests_a_command_that_works(command, tmp_path):
    done = command("demo", "-o", "my demo")
    assert done.returncode == 0, done.stderr
    folder, lines = tmp_path / "my demo", done.stdout.splitlines()
    assert (folder / "report.txt").read_text(encoding="utf-8") == done.stdout
    assert sorted(path.stem for path in folder.glob("*.png")) == ["debris", "fleet", "forecast"]
    assert all('"synthetic":' in (folder / f"{name}.html").read_text("utf-8") for name in ("fleet", "debris"))
    for name in ("auto, with forcing", "auto, from the track alone", "physics", "persistence"):
        *errors, _ = next(line for line in lines if line.startswith(name)).removeprefix(name).split()
        assert 1 < float(errors[0]) < float(errors[1]) < float(errors[2]) < 100

    assert command(*shlex.split(lines[-1])[1:]).returncode == 0
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")


def test_the_demo_leaves_a_users_files_alone(tmp_path):
    (tracks := tmp_path / "tracks.csv").write_text("mine")
    with pytest.raises(SeadriftError, match="did not write"):
        demo(tmp_path)
    with pytest.raises(SeadriftError, match="is a file"):
        demo(tracks)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
