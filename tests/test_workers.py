import os
import time

from photoanno.errors import UserError
from photoanno.jobs import Job
from photoanno.workers import Failure, run_in_workers


def fragile(batch):
    if "crash" in batch:
        os._exit(1)
    if "hang" in batch:
        time.sleep(600)
    if "refuse" in batch:
        raise UserError("Refused.")
    return [item.upper() for item in batch]


def test_crash_or_refusal_costs_only_its_own_item():
    results = dict(run_in_workers(fragile, ["a", "crash", "b", "c", "refuse", "d"], Job(), workers=2, batch_size=3))
    assert results == {
        **{item: item.upper() for item in "abcd"},
        "crash": Failure("The decoder crashed on it."),
        "refuse": Failure("Refused."),
    }


def test_hang_is_cut_short():
    ((item, result),) = run_in_workers(fragile, ["hang"], Job(), hang_seconds=1)
    assert item == "hang"
    assert "took more than" in result.reason
