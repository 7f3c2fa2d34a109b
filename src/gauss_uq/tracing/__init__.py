"""Request ids, W3C trace context and OpenTelemetry.

Only `export` uses the SDK. The rest calls the API, which passes a caller's trace on and records
nothing until a provider is set. No attribute may hold users' text.
"""
