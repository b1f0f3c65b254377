import threading

import pytest

from photoanno.jobs import Cancelled, Job


def test_progress_counts_and_estimates():
    seen = []
    job = Job(seen.append)
    job.begin("Analysing", 4)
    job.advance(4)
    assert [(p.stage, p.done, p.total, p.seconds_left) for p in seen] == [
        ("Analysing", 0, 4, None),
        ("Analysing", 4, 4, 0),
    ]


@pytest.mark.parametrize(("release", "outcome"), [(Job.resume, "went on"), (Job.cancel, "cancelled")])
def test_paused_work_waits_for_resume_or_cancel(release, outcome):
    job, outcomes = Job(), []

    def work():
        try:
            job.checkpoint()
            outcomes.append("went on")
        except Cancelled:
            outcomes.append("cancelled")

    job.pause()
    thread = threading.Thread(target=work)
    thread.start()
    thread.join(0.05)
    assert outcomes == []
    release(job)
    thread.join()
    assert outcomes == [outcome]
