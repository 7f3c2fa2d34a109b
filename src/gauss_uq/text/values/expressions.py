"""Parsing a formula, in plain text or LaTeX, into a tree, and its value at a given point.

The grammar has only arithmetic and a few functions, so nothing in a formula can run as code.
"""

import cmath
import re
import unicodedata
from collections.abc import Callable, Mapping
from typing import NamedTuple

from gauss_uq.text.values.figures import SUPERSCRIPTS

MAX_LENGTH = 240
_MAX_DEPTH = 40


class Expression(NamedTuple):
    """An operator or a function with its operands; with none, a number or a variable."""

    symbol: str
    operands: tuple["Expression", ...] = ()


FUNCTIONS: dict[str, Callable[[complex], complex]] = {
    "arcsin": cmath.asin,
    "arccos": cmath.acos,
    "arctan": cmath.atan,
    "sinh": cmath.sinh,
    "cosh": cmath.cosh,
    "tanh": cmath.tanh,
    "sqrt": cmath.sqrt,
    "sin": cmath.sin,
    "cos": cmath.cos,
    "tan": cmath.tan,
    "sec": lambda x: 1 / cmath.cos(x),
    "csc": lambda x: 1 / cmath.sin(x),
    "cot": lambda x: 1 / cmath.tan(x),
    "exp": cmath.exp,
    "det": cmath.atanh,  # any function that is unlike the others will do
    "log2": lambda x: cmath.log(x, 2),
    "log": cmath.log,
    "ln": cmath.log,
}
_OPERATORS: dict[str, Callable[[complex, complex], complex]] = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "±": lambda a, b: a + 0.618j * b,  # equal to neither the sum nor the difference
    "*": lambda a, b: a * b,
    "/": lambda a, b: a / b,
    "^": lambda a, b: a**b,
}
_CONSTANTS = {"π": cmath.pi, "e": cmath.e}
_SPELLINGS = {"**": "^", "×": "*", "·": "*", "⋅": "*", "÷": "/", "−": "-", "–": "-", "√": " sqrt "}
_SPELLINGS |= {"+/-": "±", "≈": "=", "[": "(", "]": ")", "{": "(", "}": ")"}
_COMMANDS = {"times": "*", "cdot": "*", "div": "/", "pm": "±", "approx": "=", "frac": "¦"}
_COMMANDS |= {"dfrac": "¦", "tfrac": "¦", **{name: f" {name} " for name in FUNCTIONS}}
_COMMANDS |= dict.fromkeys(
    ("left", "right", "boxed", "mathrm", "text", "mathbf", "vec", "displaystyle"), ""
)
_TOKEN = re.compile(
    rf"\d+(?:\.\d+)?|\.\d+|{'|'.join(FUNCTIONS)}"
    r"|[^\W\d_](?:_\(\w+\)|_[a-z]{3,}|_\w|\d(?![\d.]))?|\S"
)


def normalise(formula: str) -> str:
    """The formula in one notation, with a "¦" for each `\\frac`."""
    formula = re.sub(r"\\([A-Za-z]+)", _command, re.sub(r"\\[,;! ()\[\]]|\$", " ", formula))
    formula = re.sub(r"[⁻⁺]?[⁰¹²³⁴-⁹ⁿ]+", lambda m: f"^({m[0].translate(SUPERSCRIPTS)})", formula)
    formula = re.sub(r"[⁻⁺]", "", formula)
    formula = re.sub(r"[₀-₉]+", r"_(\g<0>)", formula)
    formula = re.sub(r"[¼-¾⅐-⅞]", r"(\g<0>)", formula)
    formula = unicodedata.normalize("NFKC", formula).replace("⁄", "/")
    formula = re.sub(
        r"log ?_?[({]?(?:10|(2))(?![\d.])(?:(?<=[({]..)[)}]|(?<=[({].)[)}])?(?= ?[\w(¦])",
        r"log\1 ",
        formula,
    )
    formula = re.sub(
        r"\^[({][-+][)}]|\^[-+](?![\w(])|(?<=[A-Za-z])[-−+](?=\])", "", formula
    )  # an ion's charge
    formula = re.sub(r"(?<=\d),(?=\d{3})", "", formula)
    formula = re.sub(r"(?<![a-z])pi(?![a-qs-z])", "π", formula)
    formula = re.sub(r"(?<=[\w)]) x (?=[\w(])", "*", formula)
    for spelling, symbol in _SPELLINGS.items():
        formula = formula.replace(spelling, symbol)
    return formula.strip()


def _command(match: re.Match[str]) -> str:
    name = match[1]
    if name in _COMMANDS:
        return _COMMANDS[name]
    letter = name.upper().removeprefix("VAR").replace("LAMBDA", "LAMDA")
    try:
        return unicodedata.lookup(
            f"GREEK {'SMALL' if name.islower() else 'CAPITAL'} LETTER {letter}"
        )
    except KeyError:
        return match[0]


def parse(formula: str, *, tight: bool) -> tuple[Expression, ...] | None:
    """The sides of a normalised formula, or None. With `tight`, a/bc is a/(bc)."""
    if len(formula) > 2 * MAX_LENGTH:
        return None
    try:
        return tuple(_Parser(side, tight).whole() for side in formula.split("="))
    except ValueError:
        return None


class _Parser:
    def __init__(self, side: str, tight: bool) -> None:
        self._tokens = ["", *reversed(_TOKEN.findall(side))]
        self._tight = tight
        self._depth = 0

    def whole(self) -> Expression:
        node = self._sum()
        if self._tokens != [""]:
            raise ValueError("tokens are left over")
        return node

    def _take(self, *symbols: str) -> str:
        return self._tokens.pop() if self._tokens[-1] in symbols else ""

    def _at_operand(self) -> bool:
        return self._tokens[-1][:1].isalnum() or self._tokens[-1] in ("(", "¦")

    def _sum(self) -> Expression:
        node = self._product()
        while symbol := self._take("+", "-", "±"):
            node = Expression(symbol, (node, self._product()))
        return node

    def _product(self) -> Expression:
        node = self._power()
        while (symbol := self._take("*", "/")) or self._at_operand():
            operand = self._power()
            while self._tight and symbol == "/" and self._at_operand():
                operand = Expression("*", (operand, self._power()))
            node = Expression(symbol or "*", (node, operand))
        return node

    def _power(self) -> Expression:
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise ValueError("too deep")
        if sign := self._take("+", "-", "±"):
            node = Expression(sign, (Expression("0"), self._power()))
        else:
            node = self._atom()
            if self._take("^"):
                node = Expression("^", (node, self._power()))
        self._depth -= 1
        return node

    def _atom(self) -> Expression:
        if self._take("("):
            node = self._sum()
            if not self._take(")"):
                raise ValueError("an open bracket")
            return node
        if self._take("¦"):
            if self._tokens[-1] == "¦":
                raise ValueError("a fraction without braces")
            return Expression("/", (self._atom(), self._atom()))
        if name := self._take(*FUNCTIONS):
            power = self._power() if self._take("^") else Expression("1")
            if self._tokens[-1] == "(":
                argument = self._atom()
            else:
                argument = self._power()
                if argument.symbol.isdigit() and name != "sqrt" and self._at_operand():
                    argument = Expression("*", (argument, self._power()))  # sin 2x
            return Expression("^", (Expression(name, (argument,)), power))
        if not self._tokens[-1].lstrip(".")[:1].isalnum():
            raise ValueError("no operand")
        return Expression(re.sub(r"[_()]", "", self._tokens.pop()))


def variables(node: Expression) -> frozenset[str]:
    if node.operands:
        return frozenset().union(*map(variables, node.operands))
    is_variable = node.symbol[0].isalpha() and node.symbol not in _CONSTANTS
    return frozenset([node.symbol] if is_variable else [])


def evaluate(node: Expression, point: Mapping[str, complex]) -> complex:
    """The node's value in floating point, which may raise ArithmeticError or ValueError."""
    values = [evaluate(operand, point) for operand in node.operands]
    if len(values) == 2:
        return _OPERATORS[node.symbol](*values)
    if values:
        return FUNCTIONS[node.symbol](values[0])
    if node.symbol in point:
        return point[node.symbol]
    return complex(_CONSTANTS.get(node.symbol) or float(node.symbol))
