"""The order of the work: the radii, each pure-slip curve, then combined slip, then the moments."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from mfref.errors import UsageError
from mfref.fitting.constraints import COARSE, grid_over
from mfref.fitting.draft import Draft
from mfref.fitting.measurements import Measurements
from mfref.fitting.options import FitOptions
from mfref.fitting.priors import Priors
from mfref.fitting.samples import Samples
from mfref.fitting.search import FACTORS, Search
from mfref.models.common import RADII
from mfref.models.curves import CURVE_OF
from mfref.models.recipe import FirstLook, Values

_FORCES = ("Fx", "Fy")


@dataclass
class Outcome:
    """All in SI. `values` holds the coefficients that the fit set or tried."""

    values: Values = field(default_factory=dict)
    errors: Values = field(default_factory=dict)
    undetermined: list[str] = field(default_factory=list)
    limited: list[str] = field(default_factory=list)
    """Coefficients and terms that ended at a physical bound."""
    useless: list[str] = field(default_factory=list)
    """Outputs that their own mean would fit better. The set gets no coefficients for them."""
    unguided: list[str] = field(default_factory=list)
    """The forces that were not kept to what real tyres do."""


def fitted(options: FitOptions, data: Measurements, progress: Callable[[str], None]) -> tuple[Draft, Outcome]:
    """Other outputs build on the forces, so if one of those proves useless the work starts again without it."""
    useless: list[str] = []
    while True:
        draft = Draft(options, data, useless)
        outcome = Fitter(draft, progress).run()
        if not (forces := [name for name in outcome.useless if name.removesuffix("0") in _FORCES]):
            draft.leave_out_useless(outcome.useless)
            return draft, outcome
        useless = [*useless, *forces]


class Fitter:
    def __init__(self, draft: Draft, progress: Callable[[str], None]) -> None:
        self.draft, self.loss, self.bounded, self.progress = draft, draft.options.loss, draft.options.bounded, progress
        # Like the audit, this ignores a start's pressure range, which is often only a tool's default.
        wide, valid = (
            {name: ends for name, ends in ranges.items() if name != "p" or name in draft.data.inputs}
            for ranges in (draft.solver_ranges(), draft.valid_ranges())
        )
        if "Fz" in wide:  # at no load at all, every peak and stiffness is 0
            wide["Fz"] = wide["Fz"][0] or wide["Fz"][1] / 100, wide["Fz"][1]
        self.grid = grid_over(wide if draft.version.range_keys and draft.options.guided else valid)
        self.coarse = grid_over(wide, COARSE)
        given = draft.options.given
        self.given = {name: given.in_si(name) for name in given.values}
        self.known = {symbol.name: value for symbol, value in draft.setup.binding.values.items()}
        self.rests: Values = {}
        """Where each coefficient that was tried goes back to if the data does not determine it."""
        self.held = {*draft.options.fixed, *draft.beyond_reach()}
        if (origin := draft.options.origin) and (radius := draft.version.radius) and radius in origin.binding.values:
            self.held.add(radius.name)  # the start's moments scale by it
        self.outcome = Outcome()

    def run(self) -> Outcome:
        forces = [force for force in _FORCES if self.draft.rows_of(force)]
        radii, moments = (
            [[name] for name in names if self.draft.rows_of(name)] for names in (RADII, ("Mz", "Mx", "My"))
        )
        for group in (*radii, forces, *moments):
            if any(self.draft.recipes[name].builds_on in self.outcome.useless for name in group):
                self.outcome.useless += group
                continue
            before = dict(self.known), dict(self.outcome.values), dict(self.outcome.errors), [*self.outcome.limited]
            varied = {force: self._pure(force) for force in group}
            for force in group:
                varied[force] += self._combined(force)
            for together in [group] if self._are_entangled(group, varied) else [[force] for force in group]:
                self._finish(together, [name for force in together for name in varied[force]])
            if any(name.removesuffix("0") in group for name in self.outcome.useless):
                self.known, self.outcome.values, self.outcome.errors, self.outcome.limited = before
                if group is forces:
                    break
        outcome = self.outcome
        tried = [name for name in outcome.values if name not in self.draft.options.fixed]
        outcome.undetermined = [name for name in tried if name not in outcome.errors]
        return outcome

    def _pure(self, force: str) -> list[str]:
        parts = [rows.purest() if force in CURVE_OF else rows for rows in self.draft.rows_of(force)]
        self.progress(f"{force} in pure slip" if force in CURVE_OF else force)
        starts = self.draft.recipes[force].starts(self._look(max(parts, key=len)))
        names = self.draft.coefficients(force)
        return self._search(parts, names, starts, is_curve=force in CURVE_OF)

    def _combined(self, force: str) -> list[str]:
        names = self.draft.coefficients(force, combined=True)
        parts = [rows for rows in self.draft.rows_of(force) if names and rows.shows_coupling]
        if not parts:
            self._keep({name: self.known[name] for name in names if name in self.known})
            return []
        self.progress(f"{force} in combined slip")
        return self._search(parts, names, self.draft.recipes[force].combined_starts, is_curve=False)

    def _search(
        self, parts: Sequence[Samples], names: Sequence[str], starts: Sequence[Values], *, is_curve: bool
    ) -> list[str]:
        """Fit some of the rows from each start, keep the best, and return the coefficients that may vary."""
        recipe = self.draft.recipes[parts[0].force]
        never_neutral = {*recipe.never_neutral.split(), *recipe.uncoupled}
        # The user's values go first. Ours follow, since even a near start can lead to a poor minimum.
        starts = [{key: self.given.get(key, value) for key, value in starts[0].items()}, *starts]
        neutral = {name: self.known[name] for name in names if name in self.known}
        typical = {key: value for key, value in starts[0].items() if key not in neutral or key in never_neutral}
        self.rests |= neutral | typical
        self._keep(neutral | typical | {key: value for key, value in starts[0].items() if key not in self.held})
        varied = [name for name in names if name not in self.held]
        if not varied:
            return []
        stage = self._stage(parts, varied)
        if is_curve:
            self.held |= set(stage.hold_lopsided())
        stage.explore(starts)
        self._keep(stage.values)
        return [name for name in varied if name not in self.held]

    def _finish(self, forces: Sequence[str], varied: Sequence[str]) -> None:
        if not varied:
            return
        parts = [rows for force in forces for rows in self.draft.rows_of(force)]
        self.progress(f"{' and '.join(forces)} on all {sum(map(len, parts)):,} rows")
        stage = self._stage(parts, varied)
        self.outcome.errors |= stage.finish(self.rests)
        self.outcome.limited += stage.limited()
        self.outcome.useless += stage.useless()
        self.outcome.unguided += forces if stage.is_unusual or not self.draft.options.guided else ()
        self._keep(stage.values)

    def _are_entangled(self, forces: Sequence[str], varied: Mapping[str, Sequence[str]]) -> bool:
        """Whether one force depends on the other's coefficients, as in the friction ellipse."""
        setup = self.draft.setup
        if len(forces) < 2:
            return False
        used = setup.model.upstream(setup.symbol(rows.output) for rows in self.draft.rows_of(forces[0]))
        return any(setup.symbol(name) in used for name in varied[forces[1]])

    def _stage(self, parts: Sequence[Samples], varied: Sequence[str]) -> Search:
        draft, origin = self.draft, self.draft.options.origin
        priors, needed = None, list[str]()
        if draft.options.guided:
            is_anchored = origin is not None and origin.available([parts[0].output])
            priors = Priors(draft.setup, parts, varied, self.known, self.coarse, self.given if is_anchored else None)
            if priors.count and not is_anchored:
                curves = [rows.force for rows in parts if rows.force in CURVE_OF]
                needed = [name for force in curves for name in draft.recipes[force].pure.split()[:FACTORS]]
        return Search(
            draft.setup, parts, varied, self.known, self.grid, priors, needed, loss=self.loss, bounded=self.bounded
        )

    def _keep(self, values: Mapping[str, float]) -> None:
        self.known |= values
        self.outcome.values |= values

    def _look(self, rows: Samples) -> FirstLook:
        loads = rows.inputs.get("Fz", np.ones(1))
        load = float(np.median(loads[loads > 0]))
        if rows.force not in CURVE_OF:
            return FirstLook(float(rows.measured.max()), 0.0, load, self.known)
        peak, slope = rows.shape()
        if not peak:
            raise UsageError(f"{rows.force} shows no curve against {rows.curve.slip}. Check the data's columns.")
        setup = self.draft.setup
        return FirstLook(peak, slope * setup.sign(rows.force) * setup.sign(rows.curve.slip.name), load, self.known)
