"""Has Inspect write the logs `logs/inspect.*`, with a mock model. It needs `pip install inspect-ai`."""

import tempfile
from pathlib import Path

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.log import read_eval_log, write_eval_log
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import Score, accuracy, match, mean, scorer
from inspect_ai.solver import generate, solver

ANSWERS = {"right": ["4", "4"], "wrong": ["5", "5"], "mixed": ["4", "5"], "greedy": ["4", "4"], "dies": []}


def answer(messages, *_):
    name, text = messages[-1].text.split()[-2:]
    output = ModelOutput.from_content("mockllm/model", text)
    spent = 5000 if name == "greedy" else 90
    output.usage = ModelUsage(input_tokens=spent, output_tokens=10, total_tokens=spent + 10)
    return output


@solver
def scripted():
    async def solve(state, _):
        if not ANSWERS[state.sample_id]:
            raise RuntimeError("the sandbox is gone")
        state.user_prompt.text += f" {state.sample_id} {ANSWERS[state.sample_id][state.epoch - 1]}"
        return state

    return solve


@scorer(metrics={"brief": [accuracy()], "style": [mean()]})
def rubric():
    async def score(state, _):
        style = float("nan") if state.sample_id == "wrong" else 0.25
        return Score(value={"brief": "P" if state.sample_id == "mixed" else "C", "style": style})

    return score


def without_tracebacks(log):
    """They name the folders of this machine."""
    for sample in log.samples:
        for part in [sample.error, *sample.events, *(getattr(each, "error", None) for each in sample.events)]:
            if getattr(part, "traceback", None):
                part.traceback = part.traceback_ansi = ""
    return log


if __name__ == "__main__":
    samples = [Sample("What is 2 + 2?", target="4", id=name) for name in ANSWERS]
    for suffix in ("eval", "json"):
        task = Task(
            samples, solver=[scripted(), generate()], scorer=[match(), rubric()], epochs=2, name="sums"
        )
        with tempfile.TemporaryDirectory() as scratch:
            model = get_model("mockllm/model", custom_outputs=answer)
            options = {"token_limit": 1000, "fail_on_error": False, "display": "none"}
            (log,) = eval(task, model, log_dir=scratch, log_format=suffix, **options)
            log = without_tracebacks(read_eval_log(log.location))
        write_eval_log(log, Path(__file__).parent / "logs" / f"inspect.{suffix}")
