import pytest

import clusterlab as cl
from clusterlab.support import progress
from tests import oracles


@pytest.mark.parametrize(
    ("delay", "quiet", "shown"), [(0, "", True), (0, "1", False), (1e9, "", False)]
)
def test_only_long_work_shows_a_bar(monkeypatch, capsys, delay, quiet, shown):
    monkeypatch.setattr(progress, "DELAY", delay)
    monkeypatch.setenv("CLUSTERLAB_QUIET", quiet)
    cl.KMeans(3).fit(oracles.TEN)
    printed = capsys.readouterr().err
    assert ("KMeans:" in printed) == shown
    assert "Searching" not in printed
