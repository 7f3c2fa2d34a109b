"""A request's `gauss_uq` object, and the operator's defaults for it."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from gauss_uq.errors import InvalidRequestError, SettingsError
from gauss_uq.schema import Options, parse_json, parse_model
from gauss_uq.schema.fields import Count, FieldError, Identifier, Input, Items, Number, Probability
from gauss_uq.schema.request import DocumentInput
from gauss_uq.settings import Settings, env_name
from gauss_uq.settings.proxy import ProxyAction

_RULES = ("max_uncertainty", "top_k_percent", "error_rate")
_DEFAULT_RULE = {"max_uncertainty": 0.5}


class CheckOptions(Input):
    """How to check a reply. Apart from `action`, the fields are those of `/filter`."""

    action: ProxyAction | None = None
    documents: Items[DocumentInput] | None = None
    options: Options | None = None
    n_samples: Count | None = None
    calibration: Identifier | None = None
    max_uncertainty: Probability | None = None
    top_k_percent: Annotated[Number, Field(ge=0, le=100)] | None = None
    rule: Literal["rank", "percentile"] | None = None
    error_rate: Annotated[Number, Field(gt=0, lt=1)] | None = None

    @model_validator(mode="after")
    def _has_one_rule(self) -> Self:
        rules = [name for name in _RULES if getattr(self, name) is not None]
        if len(rules) > 1:
            raise FieldError(rules[1], f"can't go with `{rules[0]}`; send one rule")
        if self.rule is not None and self.top_k_percent is None:
            raise FieldError("rule", "applies only with `top_k_percent`")
        return self

    def filter_fields(self, defaults: "CheckOptions") -> dict[str, Any]:
        """The fields for `/filter`. Each option is defaulted by itself, and the rule as a whole."""
        options = defaults._options() | self._options()
        if "preset" not in options:
            options = {"judge": "nli", "decompose": "none"} | options
        return {
            "documents": defaults.documents if self.documents is None else self.documents,
            "options": options,
            "n_samples": self.n_samples,
            "calibration": self.calibration or defaults.calibration,
            **(self._rule() or defaults._rule() or _DEFAULT_RULE),
        }

    def _options(self) -> dict[str, Any]:
        options = self.options or Options()
        sent = {name: getattr(options, name) for name in options.model_fields_set}
        return {name: value for name, value in sent.items() if value is not None}

    def _rule(self) -> dict[str, Any]:
        return self.model_dump(include={*_RULES, "rule"}, exclude_none=True)


def read_defaults(settings: Settings) -> CheckOptions:
    name = env_name("proxy_defaults")
    try:
        defaults = parse_model(CheckOptions, parse_json(settings.proxy_defaults or "{}"))
    except InvalidRequestError as error:
        raise SettingsError(f"{name}: {error.detail}") from None
    if defaults.action is not None:
        raise SettingsError(f"{name}: set the action in {env_name('proxy_action')}.")
    return defaults
