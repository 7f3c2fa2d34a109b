"""Start and stop the OpenTelemetry SDK, which reads the standard `OTEL_*` variables itself."""

import logging
import os
import threading
import time
from importlib.metadata import version

from opentelemetry import logs, trace

logger = logging.getLogger(__name__)

_FLUSH_SECONDS = 2.0


def start_export(role: str) -> None:
    """Export this process's spans and events, if the environment says where to."""
    env = os.environ
    if not any([_choose_exporter("TRACES"), _choose_exporter("LOGS")]):
        return
    _set_default("OTEL_EXPORTER_OTLP_PROTOCOL", "http/protobuf")
    own = f"service.name=gauss-uq,service.version={version('gauss-uq')},gauss_uq.role={role}"
    # The last value for a name stands, so the operator's come after ours.
    env["OTEL_RESOURCE_ATTRIBUTES"] = f"{own},{env.get('OTEL_RESOURCE_ATTRIBUTES', '')}".strip(",")

    # What OpenTelemetry's distributions build on. The SDK has no public name for it.
    from opentelemetry.sdk._configuration import _OTelSDKConfigurator

    try:
        _OTelSDKConfigurator().configure()  # type: ignore[no-untyped-call]
    except (RuntimeError, ValueError) as error:
        # A cluster may give these variables to every program, so they must not stop this one.
        logger.error("nothing is exported, since the OTEL_ variables can't be used: %s", str(error))


def stop_export() -> None:
    """Send what is still buffered. A collector that is down delays the exit only briefly."""
    providers = (trace.get_tracer_provider(), logs.get_logger_provider())
    threads = [
        threading.Thread(target=provider.shutdown, daemon=True)
        for provider in providers
        if hasattr(provider, "shutdown")
    ]
    deadline = time.monotonic() + _FLUSH_SECONDS
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(deadline - time.monotonic())


def _choose_exporter(signal: str) -> bool:
    """Whether the signal is exported. An endpoint is enough, though the SDK wants a name too."""
    env, exporter = os.environ, f"OTEL_{signal}_EXPORTER"
    if env.get("OTEL_EXPORTER_OTLP_ENDPOINT") or env.get(f"OTEL_EXPORTER_OTLP_{signal}_ENDPOINT"):
        _set_default(exporter, "otlp")
    return env.get(exporter, "") not in ("", "none")


def _set_default(name: str, value: str) -> None:
    os.environ[name] = os.environ.get(name) or value  # the standard takes empty for unset
