"""Store and read fitted calibrations."""

from typing import Annotated

from fastapi import APIRouter, Path, Request, Response

from gauss_uq.schema import Calibration, StoredCalibration
from gauss_uq_app.bodies import JSONBodyRoute
from gauss_uq_app.dependencies import Jobs, Owner
from gauss_uq_app.reference.errors import BODY_ERRORS, COMMON_ERRORS, problems
from gauss_uq_app.reference.examples import CALIBRATION_ID
from gauss_uq_app.responses import set_location

router = APIRouter(tags=["calibrations"], route_class=JSONBodyRoute, responses=COMMON_ERRORS)

CalibrationId = Annotated[
    str, Path(alias="id", description="The calibration's `id`.", examples=[CALIBRATION_ID])
]


@router.post(
    "/calibrations",
    operation_id="storeCalibration",
    summary="Store a calibration",
    status_code=201,
    response_description="It is stored.",
    responses=BODY_ERRORS,
)
async def store_calibration(
    calibration: Calibration, owner: Owner, jobs: Jobs, request: Request, response: Response
) -> StoredCalibration:
    """Store the file that `gauss-uq calibrate` wrote. The same content always gets the same id."""
    calibration_id = await jobs.put_calibration(owner, calibration)
    set_location(request, response, f"/calibrations/{calibration_id}")
    return StoredCalibration(id=calibration_id, fingerprint=calibration.fingerprint)


@router.get(
    "/calibrations/{id}",
    operation_id="getCalibration",
    summary="Read a calibration",
    response_description="The calibration, as it was stored.",
    responses=problems(404),
)
async def get_calibration(calibration_id: CalibrationId, owner: Owner, jobs: Jobs) -> Calibration:
    """A calibration that this key stored."""
    return await jobs.get_calibration(owner, calibration_id)
