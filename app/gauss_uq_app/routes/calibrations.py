"""Store and read fitted calibrations."""

from typing import Annotated

from fastapi import APIRouter, Path, Request, Response

from gauss_uq.schema import Calibration, StoredCalibration
from gauss_uq_app.bodies import read_body
from gauss_uq_app.reference.examples import CALIBRATION_ID
from gauss_uq_app.reference.operations import Reply, operation
from gauss_uq_app.replies import location, reply
from gauss_uq_app.state import authenticate, jobs_of

router = APIRouter(tags=["calibrations"])

CalibrationId = Annotated[
    str, Path(alias="id", description="The calibration's `id`.", examples=[CALIBRATION_ID])
]


@router.post(
    "/calibrations",
    **operation(
        "storeCalibration",
        "Store a calibration",
        {201: Reply("It is stored.", StoredCalibration, "stored")},
        body=Calibration,
    ),
)
async def store_calibration(request: Request) -> Response:
    """Store the file that `gauss-uq calibrate` wrote. The same content always gets the same id."""
    owner = authenticate(request)
    calibration = await read_body(request, owner, Calibration)
    stored = StoredCalibration(
        id=await jobs_of(request).put_calibration(owner, calibration),
        fingerprint=calibration.fingerprint,
    )
    return reply(stored, 201, {"Location": location(request, f"/calibrations/{stored.id}")})


@router.get(
    "/calibrations/{id}",
    **operation(
        "getCalibration",
        "Read a calibration",
        {200: Reply("The calibration, as it was stored.", Calibration, "calibration")},
        errors=[404],
    ),
)
async def get_calibration(request: Request, calibration_id: CalibrationId) -> Response:
    """A calibration that this key stored."""
    return reply(await jobs_of(request).get_calibration(authenticate(request), calibration_id))
