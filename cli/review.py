"""The revision pass: one question for each duplicate, conflict and flagged note."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from codemoor.core.errors import Refusal
from codemoor.core.reports.page import JSON, Answer, inert

if TYPE_CHECKING:
    from codemoor.core.workspace import Workspace

Choices = dict[str, tuple[str, Callable[[], Answer]]]


def _choices(workspace: "Workspace", item: dict[str, Any]) -> Choices:
    first, second = item["notes"]
    if first != second:
        return {
            "1": ("keep the first", lambda: workspace.supersede(second, first)),
            "2": ("keep the second", lambda: workspace.supersede(first, second)),
            "b": ("keep both", lambda: workspace.keep_both(second, first)),
        }
    choices: Choices = {}
    for number, name in enumerate(item["versions"] if item["kind"] == "fork" else (), 1):
        choices[str(number)] = (f"keep {name}", lambda name=name: workspace.restore(first, name))  # type: ignore[misc]
    if item["kind"] in ("stale", "suspect"):
        choices["c"] = ("still true", lambda: workspace.confirm(first))
    return choices | {
        "e": ("edit", lambda: workspace.revise(first, click.prompt("New text"))),
        "m": ("move", lambda: workspace.move(first, [click.prompt("Symbol, file or folder")])),
        "r": ("retire", lambda: workspace.retire(first)),
    }


def walk(workspace: "Workspace") -> None:
    passed: list[tuple[str, list[str]]] = []
    # A decision can settle later items too, so the queue is read again after each.
    while item := next(
        (i for i in _queue(workspace) if (i["kind"], i["notes"]) not in passed), None
    ):
        shows_change = item["kind"] in ("stale", "suspect")
        click.echo(f"\n{workspace.note(item['notes'][0]) if shows_change else item['text']}")
        choices = _choices(workspace, item)
        menu = ", ".join(
            [f"{key} {label}" for key, (label, _) in choices.items()] + ["s skip", "q quit"]
        )
        try:
            key = click.prompt(
                menu, type=click.Choice([*choices, "s", "q"]), default="s", show_choices=False
            )
            if key == "q":
                return
            if key != "s":
                click.echo(str(choices[key][1]()).partition("\n")[0])
            passed.append((item["kind"], item["notes"]))
        except click.Abort:
            click.echo()
            return
        except Refusal as refusal:
            click.echo(inert(str(refusal)))
    click.echo("No other note needs a decision." if passed else "No note needs a decision.")


def _queue(workspace: "Workspace") -> list[dict[str, Any]]:
    answer = workspace.review_queue(JSON)
    return answer["items"] if isinstance(answer, dict) else []
