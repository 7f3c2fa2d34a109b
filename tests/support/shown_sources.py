"""Results with documents, built by hand, for tests of how they are shown."""

from gauss_uq.schema import Source
from support.shown_results import HOSTILE, TRUE, WRONG, answer

SILENT = "It has a red door."
QUOTE = "The mill dates from 1720."


def grounded(samples=0, quote=QUOTE, name="guide"):
    """Documents support one fact and contradict one. Any samples decide the third."""
    verdicts = {TRUE: "supported", WRONG: "contradicted"}
    verdicts[SILENT] = "supported" if samples else "unverified"
    scored = answer(" ".join(verdicts), verdicts, {"1702": "1720"}, risk=0.9, interval=None)
    scored.options = scored.options.model_copy(update={"documents": 2})
    scored.sample_counts = scored.sample_counts.model_copy(update={"used": samples})
    for fact in scored.facts:
        fact.decided_by, fact.supported, fact.contradicted = "documents", samples, 0
    true, wrong, silent = scored.facts
    field = '"town": "Orvale"'
    true.sources = [Source(document=1, path="$.town", quote=field, verdict="supported")]
    wrong.sources = [Source(document=0, id=name, span=(0, 25), quote=quote, verdict="contradicted")]
    silent.decided_by = "samples" if samples else "documents"
    return scored


def hostile_sources():
    return grounded(quote=HOSTILE, name=HOSTILE)
