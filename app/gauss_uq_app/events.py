"""A job's changes as server-sent events."""

import json

from fastapi.sse import ServerSentEvent

from gauss_uq.schema import Job, Problem


def to_event(subject: Job | Problem) -> ServerSentEvent:
    name = "problem" if isinstance(subject, Problem) else "done" if subject.ended else "progress"
    # ASCII, since many clients also break lines at U+2028 and U+0085, which answers can hold.
    data = json.dumps(subject.model_dump(mode="json"), separators=(",", ":"))
    return ServerSentEvent(event=name, raw_data=data)
