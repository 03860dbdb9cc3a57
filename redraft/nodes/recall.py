from redraft.runtime.step import Step
from redraft.state.loop import Run


async def recalled(run: Run, step: Step) -> Run:
    return run
