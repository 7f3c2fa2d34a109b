import json
import subprocess
import sys

PROGRAM = """
import logging, threading
from gauss_uq.errors import LLMError
from gauss_uq.logs import configure_logging
from gauss_uq.settings import Settings

configure_logging(Settings(log_level="DEBUG"))
private = "".join(["my ", "diagnosis"])
own, library = logging.getLogger("gauss_uq.x"), logging.getLogger("httpx")
own.debug("two\\nlines", extra={"job_id": "j1"})
library.info("POST %s", private)
library.warning("failed: %r", ValueError(private))
library.warning(ValueError(private))
try:
    try:
        int(private)
    except ValueError as error:
        raise LLMError("The reply isn't a number.") from error
except LLMError:
    own.exception("crashed")
thread = threading.Thread(target=int, args=[private])
thread.start()
thread.join()
"""


def test_logs_are_json_lines_that_hold_no_exceptions_message():
    ran = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert "diagnosis" not in ran.stderr
    first, argument, bare, crash, thread = map(json.loads, ran.stderr.splitlines())
    assert (first["level"], first["message"], first["job_id"]) == ("debug", "two\nlines", "j1")
    assert "ValueError" in argument["message"]
    assert bare["message"] == "ValueError"
    assert crash["exception"]["detail"] == "The reply isn't a number."
    assert crash["exception"]["cause"]["frames"] == ["<string>:16 in <module>"]
    assert thread["exception"]["type"] == "ValueError"
