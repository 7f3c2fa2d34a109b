"""Build the OpenAPI document. It depends on no setting."""

import functools
import json
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter
from fastapi.openapi.utils import get_openapi
from fastapi.routing import APIRoute
from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from gauss_uq_app.reference.examples import example_objects
from gauss_uq_app.reference.operations import Json, error_responses
from gauss_uq_app.routes import ROUTERS

_DESCRIPTION = """\
Learn which facts in a long LLM answer can't be trusted.

Post an answer and other answers to the same question to `/score`. Each fact gets an `uncertainty`
from 0 to 1: how far the other answers fail to bear it out. That measures consistency, not truth.
Or post the `documents` that the answer should follow, and each fact is checked against those, and
quotes them in its `sources`.

A 200 means that the job has ended, not that the answer is safe. Check that `state` is `succeeded`
and that the result's `status` is `scored`. Errors are RFC 9457 problem documents: branch on `code`.
"""
_TAGS = {
    "scoring": "Start jobs.",
    "jobs": "Read, follow, cancel and erase them.",
    "calibrations": "Turn uncertainty into the probability that a fact is false.",
    "operations": "Probes and metrics.",
}


class _ForGenerators(GenerateJsonSchema):
    """JSON Schema without the parts that client generators stumble on."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False  # classes are named after titles, and fields' titles collide

    def literal_schema(self, schema: Any) -> Json:
        described = super().literal_schema(schema)
        if "const" in described:
            described["enum"] = [described.pop("const")]
        return described


@functools.cache
def openapi_json() -> str:
    api = APIRouter()
    for router in ROUTERS:
        api.include_router(router)
    document = get_openapi(
        title="gauss-uq",
        version=version("gauss-uq"),
        description=_DESCRIPTION,
        license_info={"name": "Apache-2.0", "identifier": "Apache-2.0"},
        tags=[{"name": name, "description": text} for name, text in _TAGS.items()],
        routes=api.routes,
    )
    # FastAPI drops the nulls from examples, so these parts are put back as the routes gave them.
    operations = (operation for path in document["paths"].values() for operation in path.values())
    routes = {
        r.operation_id: r for router in ROUTERS for r in router.routes if isinstance(r, APIRoute)
    }
    for operation in operations:
        route = routes[operation["operationId"]]
        operation["responses"] = route.responses
        if "requestBody" in operation and route.openapi_extra:
            operation["requestBody"] = route.openapi_extra["requestBody"]
    document["security"] = [{"apiKey": []}, {}]
    document["components"] = {
        "schemas": _schemas(),
        "responses": error_responses(),
        "securitySchemes": {
            "apiKey": {
                "type": "http",
                "scheme": "bearer",
                "description": "One of GAUSS_UQ_API_KEYS. Not needed if that isn't set.",
            }
        },
    }
    return json.dumps(document, indent=2) + "\n"


def _schemas() -> Json:
    """The schema of each class that has an example. A field's example is its first value there."""
    examples = list(example_objects())
    _, definitions = models_json_schema(
        [(model, "validation") for model in dict.fromkeys(map(type, examples))],
        ref_template="#/components/schemas/{model}",
        schema_generator=_ForGenerators,
    )
    schemas: Json = definitions["$defs"]
    for example in _with_parts(examples):
        values = example.model_dump(mode="json", exclude_unset=True)
        for name, field in schemas[type(example).__name__]["properties"].items():
            if values.get(name) is not None and not any(field.get("examples", ())):
                field["examples"] = [values[name]]
    inherited = schemas["ScoreRequest"]["properties"]
    schemas["FilterRequest"]["properties"].update(inherited)
    return schemas


def _with_parts(value: object) -> Iterator[BaseModel]:
    if isinstance(value, BaseModel):
        yield value
        value = [part for _, part in value]
    if isinstance(value, list):
        for item in value:
            yield from _with_parts(item)
