"""Which earlier claims stay although a run did not renew them."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Container

from .._base.files import is_refused, is_within_any
from .._model.artifacts import Claim
from .._model.options import FOLLOWED, USERS_SERVER, WITHDRAWN, Options
from .._resources.common.context import Context
from .withdrawals import has_expired


def is_out_of_scope(options: Options, resources: Collection[str], claim: Claim) -> bool:
    return claim.resource not in resources or bool(claim.project and not options.covers(claim.project))


def keeps_claim(
    context: Context,
    resources: Collection[str],
    kept_origins: Container[str],
    frozen: Callable[[Claim], bool],
    removed: Container[str],
    claim: Claim,
) -> bool:
    """A claim stays if this run could not have renewed it. `frozen` tells those of a source that is not followed."""
    options, setup = context.options, context.setup
    if is_out_of_scope(options, resources, claim):
        return True
    if WITHDRAWN in claim.opt_ins:
        return not has_expired(claim)
    if USERS_SERVER in claim.opt_ins:
        return False
    if claim.repository and not os.path.isdir(claim.repository):
        return claim.repository not in removed
    return not any(map(options.withdraws, claim.opt_ins)) and (
        frozen(claim)
        or not all(map(options.could_renew, claim.opt_ins))
        or (FOLLOWED in claim.opt_ins and all(it.path != claim.project for it in setup.trusted_folders))
        # What has no file for its origin came from the options, and needs no source.
        or (os.path.isabs(claim.origin) and not setup.speaks_for(claim.tool, in_a_project=bool(claim.project)))
        or setup.is_unavailable(claim.origin)
        or is_within_any(claim.origin, kept_origins)
        # Trust is withdrawn from a folder whether it is there or not.
        or bool(
            claim.project
            and claim.resource != "trust"
            and (not os.path.isdir(claim.project) or is_refused(claim.project))
        )
    )
