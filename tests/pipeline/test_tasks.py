import time

import pytest

from gauss_uq.errors import LLMError
from gauss_uq.pipeline.tasks import Tasks
from gauss_uq.run import Run


def test_one_failure_stops_the_others_and_is_the_error_raised():
    run = Run(timeout=30)

    def work_until_stopped():
        while True:
            run.check()
            time.sleep(0.01)

    def fail():
        raise LLMError("The judge is down.")

    def job():
        with Tasks(run) as tasks:
            working = tasks.start(work_until_stopped)
            tasks.start(fail)
            working.result()

    with pytest.raises(LLMError):
        job()
