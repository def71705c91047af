import itertools
import sys

import pytest
import tqdm.std

from handlens.support.progress import tracked


@pytest.mark.parametrize(("seconds_each", "shown"), [(0, False), (10, True)])
@pytest.mark.parametrize("terminal", [True, False])
def test_only_long_work_shows_a_bar(capsys, monkeypatch, seconds_each, shown, terminal):
    monkeypatch.setattr(tqdm.std, "time", itertools.count(0, seconds_each).__next__)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    assert list(tracked("abc", "Reading", 3, show=True)) == ["a", "b", "c"]
    output = capsys.readouterr()
    assert (output.out, "2/3" in output.err) == ("", shown)
