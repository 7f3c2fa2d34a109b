"""A `Scorer` on an LLM server, with the real local models that all tests share."""

from gauss_uq import Scorer
from gauss_uq.settings import Settings
from support.local_models import share_models


def scorer_on(url, **settings):
    scorer = Scorer(Settings(llm_url=url, llm_retries=0, **settings))
    share_models(scorer)
    return scorer


def warning_codes(result):
    return {warning.code for warning in result.warnings}
