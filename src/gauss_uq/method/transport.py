"""The only door to POT, and its exact linear solver."""

import numpy as np
import ot

from gauss_uq.method.arrays import Floats

# POT's default of 100,000 pivots runs out on the largest graphs that the limits allow.
_MAX_PIVOTS = 10_000_000
MAX_STEPS = 1_000
TOLERANCE = 1e-9


def exact_plan(cost: Floats) -> Floats:
    """The cheapest plan for a cost of shape (n, m), with uniform marginals and total mass 1."""
    rows, columns = (ot.unif(size) for size in cost.shape)
    cost = np.ascontiguousarray(cost)
    return np.asarray(ot.emd(rows, columns, cost, numItermax=_MAX_PIVOTS, check_marginals=False))


def square_loss_plan(
    cost: Floats, anchor: Floats, reference: Floats, alpha: float, start: Floats, *, symmetric: bool
) -> tuple[Floats, float]:
    """A locally best fused Gromov-Wasserstein plan under square loss, and its value."""
    plan, log = ot.gromov.fused_gromov_wasserstein(
        cost,
        anchor,
        reference,
        loss_fun="square_loss",
        symmetric=symmetric,
        alpha=alpha,
        G0=start,
        log=True,
        max_iter=MAX_STEPS,
        tol_rel=TOLERANCE,
        tol_abs=TOLERANCE,
        numItermaxEmd=_MAX_PIVOTS,
    )
    return plan, float(log["fgw_dist"])
