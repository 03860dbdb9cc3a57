"""A Word equation as one line of text. Its letters alone would turn 1/2 into 12."""

import re
from typing import Any

from docx.oxml.ns import nsmap, qn

_FORMS = {
    "f": "{num}/{den}",
    "sSup": "{e}^{sup}",
    "sSub": "{e}_{sub}",
    "sSubSup": "{e}_{sub}^{sup}",
    "sPre": "_{sub}^{sup} {e}",
    "func": "{fName} {e}",
    "limLow": "{e}_{lim}",
    "limUpp": "{e}^{lim}",
}


def linear(element: Any) -> str:
    kind = element.tag.rpartition("}")[2]
    if kind == "t":
        return str(element.text or "")
    if kind in ("del", "moveFrom") or kind.endswith("Pr"):
        return ""
    if kind in _FORMS:
        return re.sub(r"\{(\w+)\}", lambda name: _operand(element, name[1]), _FORMS[kind])
    if kind == "rad":
        degree = _operand(element, "deg")
        return f"{_operand(element, 'e')}^(1/{degree})" if degree else f"√{_operand(element, 'e')}"
    if kind == "nary":
        limits = (mark + limit for mark, name in (("_", "sub"), ("^", "sup")) if (limit := _operand(element, name)))
        return f"{_sign(element, 'chr', '∫')}{''.join(limits)} {_operand(element, 'e')}"
    if kind == "d":
        inside = _sign(element, "sepChr", "|").join(map(linear, element.findall(qn("m:e"))))
        return _sign(element, "begChr", "(") + inside + _sign(element, "endChr", ")")
    between = {"eqArr": "; ", "m": "; ", "mr": ", ", "oMathPara": "\n"}.get(kind, "")
    return between.join(filter(None, map(linear, element)))


def _operand(element: Any, name: str) -> str:
    text = "".join(map(linear, element.findall(qn(f"m:{name}")))).strip()
    return text if re.fullmatch(r"[^\W\d]*|[\d.]+|\([^()]*\)", text) else f"({text})"


def _sign(element: Any, name: str, default: str) -> str:
    stated = element.find(f"m:{element.tag.rpartition('}')[2]}Pr/m:{name}", nsmap)
    return default if stated is None else str(stated.get(qn("m:val"), default))
