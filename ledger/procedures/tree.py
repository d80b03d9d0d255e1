"""TreeBH: BH among the children of each selected node, at a level that shrinks with every selection."""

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
    Options,
    Procedure,
    Setup,
    at_most,
)


class Tier(Struct, frozen=True):
    """The nodes at one depth."""

    ids: Any
    parent: Ints  # in the tier above; the top tier hangs from node 0
    leaf: Ints  # which hypothesis a node is, or -1 for a branch


def check(ids: Any, options: Options) -> None:
    """Raise InputError unless the ids are the leaves of a tree as deep as the options say."""
    depths = ids.str.count_matches("/", literal=True)
    deepest = depths.max() + 1
    limits.TREE_DEPTH.check(deepest, "The tree")
    if len(levels := options.get("levels", range(deepest))) != deepest:
        raise InputError(f"option 'levels' has {len(levels)} entries. Give {deepest}, one for each depth.")
    for depth in range(depths.min(), depths.max()):
        branches = ids.filter(depths > depth).str.split("/").list.head(depth + 1).list.join("/")
        if len(clash := ids.filter(ids.is_in(branches.implode()))):
            raise InputError(f"'{clash[0]}' is both a hypothesis and a branch of the tree. Rename one.")


def tiers(ids: Any) -> list[Tier]:
    """The tree that paths such as gene/tissue describe."""
    import polars as pl

    depths = ids.str.count_matches("/", literal=True)
    paths = pl.DataFrame({"id": ids, "depth": depths}).with_row_index("leaf").cast({"leaf": pl.Int64})
    found: list[Tier] = []
    branches = pl.DataFrame(schema={"id": pl.String, "leaf": pl.Int64})
    for depth in range(depths.max(), -1, -1):
        leaves = paths.filter(pl.col("depth") == depth).select("id", "leaf")
        nodes = pl.concat([branches, leaves])
        above = nodes["id"].str.replace(r"/?[^/]*$", "") if depth else pl.repeat("", len(nodes), eager=True)
        numbered = above.to_frame("id").with_row_index()
        first = numbered.select(pl.col("index").min().over("id")).to_series().to_numpy()
        is_first = first == np.arange(len(first))
        found.append(Tier(nodes["id"], (np.cumsum(is_first) - 1)[first], nodes["leaf"].to_numpy()))
        branches = pl.DataFrame({"id": above.filter(is_first)}).with_columns(leaf=pl.lit(-1, pl.Int64))
    return found[::-1]


class _Siblings(Struct, frozen=True):
    """One tier's p-values, corrected by BH within each set of siblings."""

    p: Floats
    adjusted: Floats
    share: Floats  # rank / number of siblings
    simes: Floats  # of each parent


def _siblings(p: Floats, parent: Ints) -> _Siblings:
    sizes = np.bincount(parent)
    members = np.argsort(parent, kind="stable")
    starts = np.cumsum(sizes) - sizes
    adjusted, share, simes = np.empty(p.shape), np.empty(p.shape), np.empty((*p.shape[:-1], len(sizes)))
    for size in np.unique(sizes):  # all sets of one size are corrected together, as rows
        parents = np.flatnonzero(sizes == size)
        rows = members[starts[parents, None] + np.arange(size)]
        order, ordered = ranking.sort(p[..., rows])
        corrected = ranking.least_from_right(ordered * size / ranking.ranks(size))
        adjusted[..., rows] = ranking.unsort(order, corrected)
        share[..., rows] = ranking.unsort(order, ranking.ranks(size) / size)
        simes[..., parents] = corrected[..., 0]
    return _Siblings(p, adjusted, share, simes)


class _Tested(Struct, frozen=True):
    tier: Tier
    siblings: _Siblings
    level: Floats  # 0 below a node that was not selected
    selected: Bools


def _test(p: Floats, setup: Setup) -> list[_Tested]:
    shape = tiers(setup.ids)
    levels = setup.options.get("levels") or [setup.level] * len(shape)
    upward: list[_Siblings] = []
    for tier in reversed(shape):
        values = p[..., tier.leaf]
        if upward:  # branches come first in a tier, and take the Simes value of their children
            values[..., : upward[-1].simes.shape[-1]] = upward[-1].simes
        upward.append(_siblings(values, tier.parent))
    tested = []
    kept = np.ones((*p.shape[:-1], 1))  # the product of selected / size over a node's ancestors
    for tier, siblings, level in zip(shape, reversed(upward), levels, strict=True):
        kept = kept[..., tier.parent]
        selected = at_most(siblings.adjusted, level * kept) & (kept > 0)
        tested.append(_Tested(tier, siblings, level * kept, selected))
        sizes = np.bincount(tier.parent)
        grouped = selected[..., np.argsort(tier.parent, kind="stable")]
        counts = np.add.reduceat(grouped, np.cumsum(sizes) - sizes, axis=-1, dtype=np.int64)
        kept = kept * selected * (counts / sizes)[..., tier.parent]
    return tested


def tree_bh(p: Floats, setup: Setup) -> Decisions:
    """A leaf's adjusted value is on the scale of the family's level, and means something at that level only."""
    tested = cache(lambda: _test(p, setup))

    def of_leaves(value: Any) -> Floats:
        result = np.empty(p.shape)
        for each in tested():
            leaves = each.tier.leaf >= 0
            result[..., each.tier.leaf[leaves]] = value(each)[..., leaves]
        return result

    def adjusted(each: _Tested) -> Floats:
        reached = each.level > 0
        return np.where(reached, each.siblings.adjusted * setup.level / np.where(reached, each.level, 1), 1.0)

    def branches() -> Branches:
        import polars as pl

        def joined(value: Any) -> Any:
            return np.concatenate([value(each)[each.tier.leaf < 0] for each in tested()])

        ids = pl.concat([each.tier.ids.filter(each.tier.leaf < 0) for each in tested()])
        return Branches(
            ids,
            depth=ids.str.count_matches("/", literal=True).cast(pl.Int64).to_numpy() + 1,
            p=joined(lambda each: each.siblings.p),
            selected=joined(lambda each: each.selected),
            tested=joined(lambda each: each.level > 0),
        )

    return Decisions(
        setup.level,
        lambda: of_leaves(adjusted),
        thresholds=lambda: of_leaves(lambda each: each.level * each.siblings.share),
        tested=lambda: of_leaves(lambda each: each.level) > 0,
        branches=branches,
    )


def _options(level: float, given: Options) -> Options:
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
        shape="tree", is_tied_to_level=True, option_names=("levels",), settle=_options,
        check=lambda m, setup: check(setup.ids, dict(setup.options)),
    ),
)  # fmt: skip
