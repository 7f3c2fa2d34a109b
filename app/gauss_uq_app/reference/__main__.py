"""Print the OpenAPI document: `python -m gauss_uq_app.reference > openapi/openapi.json`."""

from gauss_uq_app.reference.document import openapi_json

print(openapi_json(), end="")
