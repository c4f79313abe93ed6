import gzip

import pandas as pd
import pytest
from made_up_fleet import fleet
from typer.testing import CliRunner

import seadrift as sd
from seadrift.cli import app

TABLE = fleet(12, 1500)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("fixes.csv", index=False)
    return lambda words: CliRunner().invoke(app, words.split(), catch_exceptions=False)


def holds_the_table(path):
    return sd.read_tracks(path).to_pandas().equals(TABLE)


def test_an_archive_is_described_read_verified_mapped_and_mended(run, tmp_path):
    assert "12 tracks, 18,000 rows" in run("pack fixes.csv -o a.sdpack").stdout
    assert "to 5 decimals" in run("info a.sdpack").stdout and holds_the_table("a.sdpack")
    assert run("unpack a.sdpack --verify").exit_code == 0
    whole = (path := tmp_path / "a.sdpack").read_bytes()
    path.write_bytes(whole[900:])
    done = run("unpack a.sdpack -o back.csv -o map.png")
    assert done.exit_code == 0 and "900 bytes missing" in done.stdout and holds_the_table("back.csv")
    assert (tmp_path / "map.png").stat().st_size > 20_000 and "repaired" in sd.read_tracks(path).notes[0]
    assert [run(f"unpack a.sdpack {word}").exit_code for word in ("--verify", "--mend")] == [3, 0]
    assert path.read_bytes() == whole


def test_past_repair_nothing_is_written_unless_salvage_is_asked_for(run, command, tmp_path):
    run("pack fixes.csv -o a.sdpack")
    (path := tmp_path / "a.sdpack").write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    done = command("unpack", "a.sdpack", "-o", "back.csv")
    assert done.returncode == 1 and "--salvage" in done.stderr and not (tmp_path / "back.csv").exists()
    done = run("unpack a.sdpack -o back.csv --salvage")
    assert done.exit_code == 1 and "Lost: 1,500 rows of b011" in done.stderr
    assert len(pd.read_csv("back.csv")) == 18_000 - 1500 * done.stderr.count("Lost:") > 0


def test_a_message_survives_lost_lines(run, tmp_path):
    run("pack fixes.csv -o a.sdmsg --packet-size 100 --loss 0.2")
    lines = (path := tmp_path / "a.sdmsg").read_text().splitlines()
    assert max(map(len, lines)) <= 200
    path.write_text("\r\n".join(["garbled", *lines[len(lines) // 6 :]]).upper())
    assert "fully repaired" in run("unpack a.sdmsg -o back.csv").stdout and holds_the_table("back.csv")


def test_sizes_are_given_for_the_fleet_and_each_drifter(run, tmp_path):
    assert "(fleet)" in run("pack fixes.csv --sizes sizes.csv").stdout
    sizes, text = pd.read_csv("sizes.csv"), (tmp_path / "fixes.csv").read_bytes()
    assert list(sizes.id[1:]) == list(TABLE.id.unique()) and sizes.rows[1:].sum() == sizes.rows[0]
    assert (sizes.csv[0], sizes.gzip[0]) == (len(text), len(gzip.compress(text)))
    assert sizes.sdpack[0] == pytest.approx(sd.pack(TABLE, "a.sdpack").size, rel=0.01)


def test_a_long_list_of_sizes_is_cut_short_without_changing_any(run):
    (table := fleet(23, 5)).to_csv("many.csv", index=False)
    pd.testing.assert_frame_equal(sd.compare_sizes(table, drifters=2), sd.compare_sizes(table).head(3))
    assert "first 20 drifters" in run("pack many.csv").stdout and "first 20" not in run("pack fixes.csv").stdout


def test_gaps_are_filled(run):
    TABLE.drop([5, 6]).to_csv("gappy.csv", index=False)
    assert "2024-03-01T06:00:00Z" in run("fill gappy.csv").stdout
    run("fill gappy.csv -o filled.csv")
    assert list(pd.read_csv("filled.csv").query("estimated").index) == [5, 6]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("pack fixes.csv -o a.zip", "end its name with"),
        ("pack fixes.csv -o a.sdpack --decimals 9", "from 0 to 8"),
        ("pack fixes.csv -o a.sdpack --parity 10", "from 0 to 0.5"),
        ("pack fixes.csv -o a.sdpack --parity nan", "from 0 to 0.5"),
        ("pack fixes.csv -o a.sdpack --loss 0.1", "is for a .sdmsg"),
        ("pack fixes.csv -o a.sdmsg --loss 1", "from 0 to 0.8"),
        ("pack fixes.csv -o a.sdpack -o a.sdmsg --packet-size 20", "need from"),
        ("unpack fixes.csv -o a.csv", "not a seadrift archive"),
        ("unpack absent.sdpack --mend", "no archive"),
    ],
)
def test_bad_input_is_refused_with_no_output(run, tmp_path, words, message):
    with pytest.raises(sd.SeadriftError, match=message):
        run(words)
    assert [path.name for path in tmp_path.iterdir()] == ["fixes.csv"]


def test_estimates_do_not_arrive_as_real_fixes(run):
    sd.fill_gaps(gappy := TABLE[:50].drop([5, 6]), "filled.csv")
    assert "2 rows with no measured position" in run("pack filled.csv -o a.sdmsg").output
    assert list(sd.unpack("a.sdmsg").to_pandas().time) == list(gappy.time)


def test_with_nothing_to_salvage_the_losses_are_named_and_nothing_is_written(run, tmp_path):
    (tmp_path / "a.sdmsg").write_text(sd.to_packets(TABLE[:20], 60)[-1].hex())
    done = run("unpack a.sdmsg --salvage -o back.csv -o map.png")
    assert done.exit_code == 1 and "Lost:" in done.stderr and not (tmp_path / "back.csv").exists()
