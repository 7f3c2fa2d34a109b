"""The calls to POT, the Python Optimal Transport library. No other module imports it."""

import numpy as np
import ot

from gauss_uq.method.arrays import Floats

# POT's default of 100,000 pivots runs out on the largest graphs that the limits allow.
_MAX_PIVOTS = 10_000_000
MAX_STEPS = 1_000
TOLERANCE = 1e-9


def exact_plan(cost: Floats) -> Floats:
    """The coupling π that minimises Σ M[i,j] π[i,j], for a cost M. Both have shape (n, m).

    Each row of π sums to 1/n, and each column to 1/m.
    """
    rows, columns = (ot.unif(size) for size in cost.shape)
    cost = np.ascontiguousarray(cost)
    return np.asarray(ot.emd(rows, columns, cost, numItermax=_MAX_PIVOTS, check_marginals=False))


def square_loss_plan(
    cost: Floats, anchor: Floats, reference: Floats, alpha: float, start: Floats, *, symmetric: bool
) -> tuple[Floats, float]:
    """A coupling π that locally minimises the fused Gromov-Wasserstein cost, and that cost.

        (1−α) Σ M[i,j] π[i,j] + α Σ (C_a[i,k] − C_r[j,l])² π[i,j] π[k,l]    (Vayer et al., 2019)

    Args:
        cost: M, shape (n, m).
        anchor: C_a, shape (n, n).
        reference: C_r, shape (m, m).
        alpha: α, in [0, 1].
        start: The coupling to descend from, shape (n, m).
        symmetric: Whether C_a and C_r are both symmetric.
    """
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
