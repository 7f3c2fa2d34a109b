"""The model worker's stage: all model work for a request."""

import secrets
import threading
import time
from contextlib import suppress
from importlib.metadata import version
from typing import get_args

from gauss_uq.cache import cache_key
from gauss_uq.errors import GaussError
from gauss_uq.jobs.attempts import Attempt
from gauss_uq.models.local.files import find_model
from gauss_uq.models.registry import Models
from gauss_uq.pipeline.gather import gather
from gauss_uq.schema import SCORING_VERSION, ScoreRequest
from gauss_uq.settings import Settings
from gauss_uq.settings.llm import Role

_ASK_AGAIN = 10.0


class GatherStage:
    """Loads the models once; its threads share them. Raises ModelError if one can't be used."""

    def __init__(self, settings: Settings) -> None:
        self.concurrency = settings.gpu_concurrency
        self._models = Models(settings)
        # Until the LLMs' names are known, this worker's results match no other's.
        self._llm_names: object = secrets.token_hex(8)
        threading.Thread(target=self._follow_llm_names, daemon=True).start()
        self._models.load()
        self._local_models = [
            (model.name, find_model(model.name, setting).revision, model.backend)
            for setting, model in (
                ("embedder", self._models.embedder),
                ("nli_model", self._models.nli),
            )
        ]
        self._release = (version("gauss-uq"), SCORING_VERSION, settings.default_judge)

    def identify_models(self) -> str:
        return cache_key("models", self._release, self._local_models, self._llm_names)

    def perform(self, attempt: Attempt) -> bool:
        request = ScoreRequest.model_validate_json(attempt.payload)
        run = attempt.start_run(request.options.max_llm_tokens)
        models = self.identify_models()
        evidence = gather(request, self._models, run)
        return attempt.hand_on(evidence.to_bytes(), evidence.requested, models)

    def _follow_llm_names(self) -> None:
        """A model that the settings leave to its server can change when that server restarts."""
        settings, llms = self._models.settings, self._models.llms
        roles = [role for role in get_args(Role) if settings.has_llm(role)]
        while True:
            with suppress(GaussError):
                self._llm_names = {role: llms.client(role).model for role in roles}
            time.sleep(_ASK_AGAIN)
