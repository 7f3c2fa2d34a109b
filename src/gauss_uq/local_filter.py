"""The clients that `gauss_uq` exports: those of `client/`, with `filter(result)` run locally."""

from gauss_uq import client
from gauss_uq.client.operations import Fields, Operations, split_calibration
from gauss_uq.client.retries import Steps
from gauss_uq.pipeline.filter_rule import parse_rule
from gauss_uq.schema import Result


class _LocalFilterOperations(Operations):
    def filter_result(self, result: Result, fields: Fields) -> Steps[Result]:
        """Filter in this process, so that a result needs no job that is still in the service."""
        from gauss_uq.pipeline.finish import finish  # loads NumPy

        fields, calibration = split_calibration(fields)
        rule, calibration_id = parse_rule(fields)
        if calibration is None and calibration_id is not None:
            calibration = yield from self.calibration(calibration_id)
        return finish(result, rule, calibration)


class Client(client.Client):
    __doc__ = client.Client.__doc__
    _operations_class = _LocalFilterOperations


class AsyncClient(client.AsyncClient):
    __doc__ = client.AsyncClient.__doc__
    _operations_class = _LocalFilterOperations
