"""The argument types that the subcommands share."""

import argparse

import pytest

from wanview.cli.arguments import add_size_argument, join_size_arguments


def parse_arguments(*arguments, prefer_paths=False):
    parser = argparse.ArgumentParser()
    parser.add_argument("paths", nargs="*")
    add_size_argument(parser, "the size")
    return parser.parse_args(join_size_arguments(arguments, prefer_paths=prefer_paths))


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--size", "64x48"], (64, 48)),
        (["--size=64X48"], (64, 48)),
        (["--size", " 64\N{MULTIPLICATION SIGN}48 "], (64, 48)),
        (["--size", "64", "48"], (64, 48)),
        (["--siz", "64", "48"], (64, 48)),
        (["--size", "64"], (64, 64)),
        (["--size", "64x"], (64, 64)),
    ],
)
def test_size_accepts_every_syntax_before_positional_argument(arguments, expected):
    args = parse_arguments(*arguments, "mesh.glb")
    assert args.size == expected
    assert args.paths == ["mesh.glb"]


def test_numeric_path_after_size_is_positional_only_with_prefer_paths(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "48").mkdir()
    assert parse_arguments("--size", "64", "48", prefer_paths=True).paths == ["48"]
    assert parse_arguments("--size", "64", "32", prefer_paths=True).size == (64, 32)
    assert parse_arguments("--size", "64", "48", "48").size == (64, 48)


@pytest.mark.parametrize("text", ["", "x48", "0x48", "64x0", "64x48x3", "1.5"])
def test_invalid_size_is_rejected(text, capsys):
    with pytest.raises(SystemExit):
        parse_arguments("--size", text)
    assert "argument --size: expected" in capsys.readouterr().err
