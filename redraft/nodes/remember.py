from redraft.runtime.step import Step
from redraft.state.loop import Run
from redraft.state.report import Report


async def remember(report: Report, run: Run, step: Step) -> None:
    return
