"""Print the OpenAPI document: `python -m gauss_uq_app.reference > openapi/openapi.json`."""

import json

from gauss_uq.settings import Settings
from gauss_uq_app.factory import create_app

# The document depends on no setting, and an app that isn't started doesn't connect to Redis.
print(json.dumps(create_app(Settings(redis_url="redis://localhost")).openapi(), indent=2))
