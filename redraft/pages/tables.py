"""Figures as rows of text, under a row of headings. A page and a terminal show the same ones."""

import time
from collections.abc import Mapping
from typing import Any

Result = Mapping[str, Any]
Table = list[list[str]]


def percent(share: float | None) -> str:
    return "unknown" if share is None else f"{share:.0%}"


def dollars(amount: float | None) -> str:
    return "unknown" if amount is None else f"${amount:,.4f}" if amount else "$0"


def words(name: object) -> str:
    return str(name).replace("_", " ")


def share(rate: Result | None) -> str:
    return "{count} of {of} ({value:.0%})".format(**rate) if rate else "-"


def span(estimate: Result | None, form: str = "{:.0%}", *, floor: float | None = None) -> str:
    if not estimate or estimate["low"] is None:
        return "-"
    low = estimate["low"] if floor is None else max(floor, estimate["low"])
    return f"{form.format(low)} to {form.format(estimate['high'])}"


def evaluation(result: Result) -> Table:
    gain, spent = result["gain"], result["per_case"]
    rates = {"first draft right": "first_accuracy", "final answer right": "final_accuracy"}
    forms = {"tokens": "{:,.0f}", "cost": "${:.4f}", "seconds": "{:.1f}"}
    return [
        [f"{result['graph']}, {result['cases']} cases", "", "95% interval"],
        *([name, share(result[key]), span(result[key])] for name, key in rates.items()),
        ["gain", f"{gain['value']:+.0%}", span(gain, "{:+.0%}")],
        ["wrong → right", str(result["wrong_to_right"]), ""],
        ["right → wrong", str(result["right_to_wrong"]), ""],
        ["verified, and wrong", share(result["false_verified_rate"]), span(result["false_verified_rate"])],
        *(
            [f"{name} a case", _value(spent[name], form), span(spent[name], form, floor=0)]
            for name, form in forms.items()
        ),
        ["latency", "p50 {p50:.1f} s, p95 {p95:.1f} s".format(**result["latency"]), ""],
    ]


def iterations(result: Result) -> Table:
    rows = [["iteration", "running", "right", "verified", "falsely", "tokens a case"]]
    for own in result["by_lap"]:
        counts = [own["lap"], own["running"], share(own["accuracy"]), own["verified"], own["false_verified"]]
        rows.append([*map(str, counts), f"{own['tokens']:,.0f}"])
    return rows


def strategies(result: Result) -> Table:
    rows = [["strategy", "right", "falsely verified", "tokens", "seconds", "the loop's lead", "for tokens"]]
    for name, own in {"loop": result, **result["strategies"]}.items():
        spent, lead = own["per_case"], own.get("lead")
        leads = [_with_span(lead["accuracy"], "{:+.0%}"), _with_span(lead["tokens"], "{:+,.0f}")] if lead else ["", ""]
        costs = [_value(spent["tokens"], "{:,.0f}"), _value(spent["seconds"], "{:.1f}")]
        rows.append([name, share(own["final_accuracy"]), share(own["false_verified_rate"]), *costs, *leads])
    return rows


def kinds(result: Result) -> Table:
    rows = [["defect", "caught", "95% interval", "first caught by"]]
    for kind, own in result["by_kind"].items():
        catchers = ", ".join(f"{name} {count}" for name, count in own["caught_by"].items())
        rows.append([words(kind), share(own["catch_rate"]), span(own["catch_rate"]), catchers])
    return rows


def layers(result: Result) -> Table:
    rows = [["layer", "bad drafts caught", "good drafts refused", "errors", "beats chance", "tokens"]]
    for name, own in result["by_layer"].items():
        beats = {True: "yes", False: "not shown", None: "-"}[own["better_than_chance"]]
        rates = [share(own["catch_rate"]), share(own["false_alarm_rate"])]
        rows.append([name, *rates, str(own["errors"]), beats, f"{own.get('tokens', 0):,}"])
    return rows


def history(result: Result) -> Table:
    rows = [["calibrated", "critic", "caught", "false alarms", "verdict", "drafts"]]
    for past in result["history"]:
        when, critic = time.strftime("%Y-%m-%d %H:%M", time.localtime(past["at"])), past["models"].get("critic", "none")
        drafts = "these" if past["fingerprint"] == result["fingerprint"] else "others"
        rates = [share(past["catch_rate"]), share(past["false_alarm_rate"])]
        rows.append([when, critic, *rates, past["verdict"] or "-", drafts])
    return rows


def _value(estimate: Result | None, form: str) -> str:
    return form.format(estimate["value"]) if estimate else "unknown"


def _with_span(estimate: Result, form: str) -> str:
    return _value(estimate, form) + ("" if estimate["low"] is None else f" ({span(estimate, form)})")
