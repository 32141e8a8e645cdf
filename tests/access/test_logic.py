"""Decision diagrams, against truth tables."""

import random
from itertools import product

import pytest

from checkyourself.access.changes.written.logic import ALWAYS, NEVER, Logic
from checkyourself.languages.ir import name

ATOMS = [name(letter) for letter in "abcde"]
ROWS = list(product((False, True), repeat=len(ATOMS)))


def made_up(logic, chance, depth):
    """A formula, and its value for each row."""
    if not depth:
        position = chance.randrange(len(ATOMS))
        return logic.atom(ATOMS[position]), [row[position] for row in ROWS]
    formulas, tables = zip(*(made_up(logic, chance, depth - 1) for _ in range(3)), strict=True)
    make, value = chance.choice(
        [
            (logic.both, lambda a, b, c: a and b and c),
            (logic.either, lambda a, b, c: a or b or c),
            (logic.choose, lambda a, b, c: b if a else c),
            (lambda a, *_: logic.negate(a), lambda a, *_: not a),
        ]
    )
    return make(*formulas), list(map(value, *tables))


@pytest.mark.parametrize("seed", range(20))
def test_a_formula_has_the_values_and_the_atoms_of_its_table(seed):
    logic = Logic()
    list(map(logic.atom, ATOMS))
    formula, table = made_up(logic, random.Random(seed), 3)
    values = dict(zip(ROWS, table, strict=True))

    for row, value in values.items():
        rest = formula
        for atom, known in zip(ATOMS, row, strict=True):
            rest = logic.given(rest, atom, known)
        assert rest == (ALWAYS if value else NEVER)
    assert logic.atoms_of(formula) == [
        atom
        for at, atom in enumerate(ATOMS)
        if any(values[row] != values[(*row[:at], not row[at], *row[at + 1 :])] for row in ROWS)
    ]
