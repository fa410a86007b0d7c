"""What `scan --backtest` says, apart from the browser."""

from dataclasses import replace

import pytest

from faultcast import scan
from faultcast.report.document import Figure
from faultcast.report.formats.images import image_bytes
from faultcast.report.views.scan.trust import backtest_blocks, trust_headline


@pytest.fixture(scope="module")
def record(shop):
    return scan(shop.repository, backtest=True, jobs=1, cache=False).backtest


def test_network_finds_what_sets_the_fixed_files_apart(record):
    """Four files of 19 are fixed every month, and no other ever is."""
    network = record.network
    assert network.base_rate == pytest.approx(4 / 19)
    ranges = next(block for block in backtest_blocks(record) if isinstance(block, Figure) and block.name == "ranges")
    picture = image_bytes(ranges, "svg").decode()
    assert all(f">{words}<" in picture for words in ("fixes so far", "0", "1 or more"))


@pytest.mark.parametrize(
    ("change", "lead"),
    [({"shortfall": "it is short"}, "Too little past"), ({"unfair": {"auto": "It saw this."}}, "No fair test")],
)
def test_headline_never_claims_more_than_the_backtest(shop, record, change, lead):
    doubted = replace(record, backtest=replace(record.backtest, **change))
    assert trust_headline(replace(scan(shop.repository, jobs=1), backtest=doubted)).lead == lead


def test_young_repository_is_scanned_and_told_why_it_is_untested(shop, faultcast):
    run = faultcast("scan", shop.repository, "--at=main~70", "--backtest", "--jobs=1")
    assert run.code == 0
    assert "rates.py" in run.out
    assert "too thin for a back-test" in " ".join(run.out.split())
