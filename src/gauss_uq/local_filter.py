"""The clients that `gauss_uq` exports: those of `client/`, with `filter(result)` run locally."""

from contextlib import suppress

from gauss_uq import client
from gauss_uq.client.operations import Fields, Operations, split_calibration
from gauss_uq.client.retries import Steps
from gauss_uq.errors import NotFoundError
from gauss_uq.pipeline.filter_rule import parse_rule
from gauss_uq.schema import Result


class _LocalFilterOperations(Operations):
    def filter_result(self, result: Result, fields: Fields) -> Steps[Result]:
        """Filter in this process, so that the service needs the job only to run a model."""
        from gauss_uq.pipeline.finish import finish  # loads NumPy

        named, calibration = split_calibration(fields)
        rule, calibration_id = parse_rule(named)
        if calibration is None and calibration_id is not None:
            calibration = yield from self.calibration(calibration_id)
        if result.job_id is not None and rule.needs_models(result, calibration):
            with suppress(NotFoundError):  # then `finish` says what the result lacks
                return (yield from super().filter_result(result, fields))
        return finish(result, rule, calibration)


class Client(client.Client):
    __doc__ = client.Client.__doc__
    _operations_class = _LocalFilterOperations


class AsyncClient(client.AsyncClient):
    __doc__ = client.AsyncClient.__doc__
    _operations_class = _LocalFilterOperations
