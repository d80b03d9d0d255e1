"""TreeBH: BH among the children of each selected node, at a level that shrinks with every selection."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from msgspec import Struct

from ledger import limits
from ledger.errors import InputError
from ledger.procedures import ranking
from ledger.procedures.core import (
    Bools,
    Branches,
    Decisions,
    Floats,
    Ints,
    Procedure,
    ProcedureOptions,
    Setup,
    at_most,
)

_BRANCH = -1  # in place of the index of a hypothesis
_LAST_PART = r"/?[^/]*$"  # the "/tissue" of gene/tissue


class _Tier(Struct, frozen=True):
    """The nodes at one depth: first the branches, then the leaves."""

    ids: Any
    parent: Ints
    """Each node's parent, as an index into the tier above. The top tier hangs from node 0."""
    hypothesis: Ints
    """The index of the hypothesis that each node is, or _BRANCH."""

    @property
    def is_branch(self) -> Bools:
        return np.asarray(self.hypothesis == _BRANCH)


class _Siblings(Struct, frozen=True):
    """One tier's p-values, with BH applied within each set of siblings."""

    p: Floats
    adjusted: Floats
    rank_share: Floats
    """Each node's rank among its siblings, over their number."""
    simes: Floats
    """For each parent, the Simes p-value of its children."""


class _TestedTier(Struct, frozen=True):
    tier: _Tier
    siblings: _Siblings
    level: Floats
    """The level of the BH that each node was part of. It is 0 below a node that was not selected."""
    selected: Bools


def tree_bh(p: Floats, setup: Setup) -> Decisions:
    """Bogomolov, Peterson, Benjamini and Sabatti 2021.

    1. From the leaves up, a branch's p-value is the Simes p-value of its children: the least n p_(k) / k of the n.
    2. From the top down, BH selects among the children of each selected node. Its level is that of their depth, times
       the share that was selected in each set of siblings above them.

    A leaf's adjusted value is on the scale of the family's level, and means something at that level only.
    """
    tested_tiers = cache(lambda: _test_tiers(p, setup))

    def of_leaves(of_nodes: Callable[[_TestedTier], Floats]) -> Floats:
        values = np.empty(p.shape)
        for tested in tested_tiers():
            is_leaf = ~tested.tier.is_branch
            values[..., tested.tier.hypothesis[is_leaf]] = of_nodes(tested)[..., is_leaf]
        return values

    def adjusted(tested: _TestedTier) -> Floats:
        is_reached = tested.level > 0
        rescaled = tested.siblings.adjusted * setup.level / np.where(is_reached, tested.level, 1)
        return np.where(is_reached, rescaled, 1.0)

    return Decisions(
        setup.level,
        lambda: of_leaves(adjusted),
        thresholds=lambda: of_leaves(lambda tested: tested.level * tested.siblings.rank_share),
        tested=lambda: of_leaves(lambda tested: tested.level) > 0,
        branches=lambda: _branches(tested_tiers()),
    )


def _test_tiers(p: Floats, setup: Setup) -> list[_TestedTier]:
    tiers = _tiers(setup.ids)
    levels = setup.options.get("levels") or [setup.level] * len(tiers)
    return _select_downward(tiers, _combine_upward(p, tiers), levels)


def _combine_upward(p: Floats, tiers: list[_Tier]) -> list[_Siblings]:
    """Take step 1. The result has the top tier first."""
    upward: list[_Siblings] = []
    for tier in reversed(tiers):
        p_of_nodes = p[..., tier.hypothesis]
        if upward:
            p_of_branches = upward[-1].simes
            p_of_nodes[..., : p_of_branches.shape[-1]] = p_of_branches
        upward.append(_bh_among_siblings(p_of_nodes, tier.parent))
    return upward[::-1]


def _bh_among_siblings(p: Floats, parent: Ints) -> _Siblings:
    child_counts = np.bincount(parent)
    by_parent = np.argsort(parent, kind="stable")
    first_children = np.cumsum(child_counts) - child_counts

    adjusted = np.empty(p.shape)
    rank_share = np.empty(p.shape)
    simes = np.empty((*p.shape[:-1], len(child_counts)))
    for count in np.unique(child_counts):  # all sets of one size are corrected together, as rows
        parents = np.flatnonzero(child_counts == count)
        children = by_parent[first_children[parents, None] + np.arange(count)]
        order, ordered = ranking.sort(p[..., children])
        bh_adjusted = ranking.least_from_right(ordered * count / ranking.ranks(count))
        adjusted[..., children] = ranking.unsort(order, bh_adjusted)
        rank_share[..., children] = ranking.unsort(order, ranking.ranks(count) / count)
        simes[..., parents] = bh_adjusted[..., 0]
    return _Siblings(p, adjusted, rank_share, simes)


def _select_downward(tiers: list[_Tier], siblings_by_tier: list[_Siblings], levels: list[float]) -> list[_TestedTier]:
    """Take step 2."""
    tested_tiers = []
    studies = siblings_by_tier[0].p.shape[:-1]
    share_for_children = np.ones((*studies, 1))  # the root passes on the whole level
    for tier, siblings, level in zip(tiers, siblings_by_tier, levels, strict=True):
        share = share_for_children[..., tier.parent]
        selected = at_most(siblings.adjusted, level * share) & (share > 0)
        tested_tiers.append(_TestedTier(tier, siblings, level * share, selected))
        share_for_children = share * selected * _share_selected_among_siblings(selected, tier.parent)
    return tested_tiers


def _share_selected_among_siblings(selected: Bools, parent: Ints) -> Floats:
    child_counts = np.bincount(parent)
    first_children = np.cumsum(child_counts) - child_counts
    by_parent = selected[..., np.argsort(parent, kind="stable")]
    selected_counts = np.add.reduceat(by_parent, first_children, axis=-1, dtype=np.int64)
    return np.asarray((selected_counts / child_counts)[..., parent])


def _branches(tested_tiers: list[_TestedTier]) -> Branches:
    import polars as pl

    def of_branches(of_nodes: Callable[[_TestedTier], Any]) -> Any:
        return np.concatenate([of_nodes(tested)[tested.tier.is_branch] for tested in tested_tiers])

    ids = pl.concat([tested.tier.ids.filter(tested.tier.is_branch) for tested in tested_tiers])
    return Branches(
        ids,
        depth=_slashes(ids).cast(pl.Int64).to_numpy() + 1,
        p=of_branches(lambda tested: tested.siblings.p),
        selected=of_branches(lambda tested: tested.selected),
        tested=of_branches(lambda tested: tested.level > 0),
    )


def _tiers(ids: Any) -> list[_Tier]:
    """Build the tree that paths such as gene/tissue describe. The result has the top tier first."""
    import polars as pl

    slashes = _slashes(ids)
    leaves = pl.DataFrame({"id": ids}).with_columns(hypothesis=pl.int_range(len(ids)))
    branches = leaves.clear()
    upward: list[_Tier] = []
    for depth in range(slashes.max(), -1, -1):
        nodes = pl.concat([branches, leaves.filter(slashes == depth)])
        parent_ids = nodes["id"].str.replace(_LAST_PART, "") if depth else pl.repeat("", len(nodes), eager=True)

        # The parents are numbered in the order of their first children.
        numbered = parent_ids.to_frame("id").with_row_index()
        first_sibling = numbered.select(pl.col("index").min().over("id")).to_series().to_numpy()
        is_first_child = first_sibling == np.arange(len(nodes))
        parent = (np.cumsum(is_first_child) - 1)[first_sibling]

        upward.append(_Tier(nodes["id"], parent, nodes["hypothesis"].to_numpy()))
        branches = parent_ids.filter(is_first_child).to_frame("id").with_columns(hypothesis=pl.lit(_BRANCH, pl.Int64))
    return upward[::-1]


def _slashes(ids: Any) -> Any:
    return ids.str.count_matches("/", literal=True)


def _check_paths(m: int, setup: Setup) -> None:
    """Raise InputError unless the ids are the leaves of a tree as deep as the options say."""
    ids = setup.ids
    slashes = _slashes(ids)
    tier_count = slashes.max() + 1
    limits.TREE_DEPTH.check(tier_count, "The tree")
    levels = setup.options.get("levels")
    if levels is not None and len(levels) != tier_count:
        raise InputError(f"option 'levels' has {len(levels)} entries. Give {tier_count}, one for each depth.")
    for depth in range(slashes.min(), slashes.max()):
        deeper = ids.filter(slashes > depth)
        branches = deeper.str.split("/").list.head(depth + 1).list.join("/")
        clashes = ids.filter(ids.is_in(branches.implode()))
        if len(clashes):
            raise InputError(f"'{clashes[0]}' is both a hypothesis and a branch of the tree. Rename one.")


def _options(level: float, given: ProcedureOptions) -> ProcedureOptions:
    levels = given.get("levels")
    if levels is None:
        return {}
    if not isinstance(levels, list | tuple) or not all(isinstance(q, float) and 0 < q < 1 for q in levels):
        raise InputError("option 'levels' must be a list of numbers between 0 and 1, one for each depth.")
    return {"levels": list(levels)}


PROCEDURES = (
    Procedure(
        "tree-bh", "TreeBH", "fdr", "independent", tree_bh,
        summary="Ids are paths such as gene/tissue; BH within each selected branch. The FDR is selective, per depth.",
        source="Bogomolov, Peterson, Benjamini and Sabatti 2021",
        shape="tree", is_tied_to_level=True, option_names=("levels",), settle=_options, check=_check_paths,
    ),
)  # fmt: skip
