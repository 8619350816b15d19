"""Writes the files in `traces/`: one scripted run, as each library records it.

Those in `cases/` each show one thing that a reader could lose or miscount.

No model is called. The tests need only the files, so run this in an environment of its own:

    pip install openai==3.77.0 anthropic==2.25.0 inspect-ai==0.3.299
    python tests/agents/traces/write_traces.py
"""

import json
import tempfile
from contextlib import chdir
from pathlib import Path

import anthropic.types as claude
import inspect_ai
from anthropic.types import beta
from inspect_ai.dataset import Sample
from inspect_ai.log import write_eval_log
from inspect_ai.model import (
    ChatMessageAssistant,
    ContentText,
    ContentToolUse,
    ModelOutput,
    ModelUsage,
    get_model,
)
from inspect_ai.model._call_tools import parse_tool_call
from inspect_ai.scorer import model_graded_qa
from inspect_ai.solver import generate, use_tools
from inspect_ai.tool import tool
from openai.types import chat, responses

FOLDER = Path(__file__).resolve().parent / "traces"
QUESTION, ANSWER, RESULT = "Propose a saving.", "Widen the column spacing.", "(result)"

# Each turn: its calls, then its new, cache-written, cache-read and output tokens. They add up to 3,490.
TURNS = [
    ([("read_dir", {"path": "specs", "filter": "light", "offset": 0, "limit": 5})], 200, 600, 0, 30),
    (
        [("read_file", {"path": "specs/lighting.md"}), ("read_file", {"path": "specs/lamps.md"})],
        150,
        100,
        800,
        60,
    ),
    ([], 400, 0, 1050, 100),
]
BROKEN = '{"path": "specs/lam'


def script(variant):
    """The turns with arguments as JSON text. `invalid` breaks the last call; `no_usage` loses one turn's usage."""
    for turn, (calls, *usage) in enumerate(TURNS):
        texts = [(f"call_{turn}{at}", name, json.dumps(given)) for at, (name, given) in enumerate(calls)]
        if turn == 1 and variant == "invalid":
            texts[-1] = (*texts[-1][:2], BROKEN)
        yield texts, None if turn == 1 and variant == "no_usage" else usage


def openai_trace(variant):
    messages = [chat.ChatCompletionUserMessageParam(role="user", content=QUESTION)]
    for calls, usage in script(variant):
        uses = [
            {"id": key, "type": "function", "function": {"name": name, "arguments": text}}
            for key, name, text in calls
        ]
        message = chat.ChatCompletionMessage(
            role="assistant", content=None if calls else ANSWER, tool_calls=uses or None
        )
        response = chat.ChatCompletion(
            id="chatcmpl-0",
            object="chat.completion",
            created=0,
            model="scripted",
            choices=[{"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}],
            usage=usage
            and {
                "prompt_tokens": sum(usage[:3]),
                "completion_tokens": usage[3],
                "total_tokens": sum(usage),
                "prompt_tokens_details": {"cached_tokens": usage[2]},
            },
        )
        messages.append(response.model_dump(mode="json"))
        messages += [
            chat.ChatCompletionToolMessageParam(role="tool", tool_call_id=key, content=RESULT)
            for key, *_ in calls
        ]
    return messages


def response(output, usage):
    text = {"type": "output_text", "text": ANSWER, "annotations": []}
    answer = {"type": "message", "id": "msg_0", "role": "assistant", "status": "completed", "content": [text]}
    return responses.Response(
        id="resp_0",
        object="response",
        created_at=0,
        model="scripted",
        status="completed",
        output=[answer if each == ANSWER else each for each in output],
        parallel_tool_calls=True,
        tool_choice="auto",
        tools=[],
        usage=usage
        and {
            "input_tokens": sum(usage[:3]),
            "input_tokens_details": {"cached_tokens": usage[2], "cache_write_tokens": usage[1]},
            "output_tokens": usage[3],
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": sum(usage),
        },
    ).model_dump(mode="json", exclude_none=True)


def responses_trace(variant):
    entries = [{"role": "user", "content": QUESTION}]
    for calls, usage in script(variant):
        uses = [
            {"type": "function_call", "call_id": key, "name": name, "arguments": text}
            for key, name, text in calls
        ]
        entries.append(response(uses or [ANSWER], usage))
        entries += [{"type": "function_call_output", "call_id": key, "output": RESULT} for key, *_ in calls]
    return entries


def anthropic_trace(variant):
    messages = [claude.UserMessageParam(role="user", content=QUESTION)]
    for calls, usage in script(variant):
        uses = [
            claude.ToolUseBlock(type="tool_use", id=key, name=name, input=json.loads(text))
            for key, name, text in calls
        ]
        new, written, read, output = usage or [0] * 4
        response = claude.Message(
            id="msg_0",
            type="message",
            role="assistant",
            model="scripted",
            content=uses or [claude.TextBlock(type="text", text=ANSWER)],
            stop_reason="tool_use" if calls else "end_turn",
            usage=claude.Usage(
                input_tokens=new,
                cache_creation_input_tokens=written,
                cache_read_input_tokens=read,
                output_tokens=output,
            ),
        )
        # A response always has usage. It is lost when only the role and content are kept for the next request.
        messages.append(response.model_dump(mode="json", include=None if usage else {"role", "content"}))
        results = [
            claude.ToolResultBlockParam(type="tool_result", tool_use_id=key, content=RESULT)
            for key, *_ in calls
        ]
        messages += [claude.UserMessageParam(role="user", content=results)] if results else []
    return messages


@tool
def read_dir():
    async def execute(path: str, filter: str, offset: int, limit: int):
        """List.

        Args:
            path: Path.
            filter: Text.
            offset: Start.
            limit: Size.
        """
        return RESULT

    return execute


@tool
def read_file():
    async def execute(path: str):
        """Read.

        Args:
            path: Path.
        """
        return RESULT

    return execute


def inspect_log(variant):
    outputs = []
    for calls, usage in script(variant):
        uses = [parse_tool_call(*call) for call in calls]
        message = ChatMessageAssistant(content="" if calls else ANSWER, tool_calls=uses or None)
        output = ModelOutput.from_message(message, stop_reason="tool_calls" if calls else "stop")
        # Left as `None`, the mock model would download a tokenizer to make a count up.
        output.usage = ModelUsage()
        if usage:
            output.usage = ModelUsage(
                input_tokens=usage[0],
                input_tokens_cache_write=usage[1],
                input_tokens_cache_read=usage[2],
                output_tokens=usage[3],
                total_tokens=sum(usage),
            )
        outputs.append(output)
    task = inspect_ai.Task(
        [Sample(QUESTION)], solver=[use_tools(read_dir(), read_file()), generate()], name="saving"
    )
    model = get_model("mockllm/model", custom_outputs=outputs, memoize=False)
    (log,) = inspect_ai.eval(task, model, log_format="json", display="none", log_model_api=False)
    assert log.status == "success", log.error
    log.eval.model_args = {}  # The script again, which would double the file.
    return log


def graded_log(**options):
    """The agent spends 110 tokens and has the provider search once. Its grader spends 5,005."""
    search = ContentToolUse(tool_type="web_search", id="s", name="search", arguments="lamps", result=RESULT)
    answer = ModelOutput.from_content("mockllm/model", [search, ContentText(text=ANSWER)])
    answer.usage = ModelUsage(input_tokens=100, output_tokens=10, total_tokens=110)
    grade = ModelOutput.from_content("mockllm/model", "GRADE: C")
    grade.usage = ModelUsage(input_tokens=5000, output_tokens=5, total_tokens=5005)
    scorer = model_graded_qa(template="{answer}", instructions="Grade it.")
    task = inspect_ai.Task(
        [Sample(QUESTION)], solver=[generate(), generate()][: 1 + len(options)], scorer=scorer
    )
    model = get_model("mockllm/model", custom_outputs=[answer, grade], memoize=False)
    (log,) = inspect_ai.eval(task, model, log_format="json", display="none", log_model_api=False, **options)
    assert log.status == "success", log.error
    log.eval.model_args = {}
    return as_json(log)


def as_json(log):
    write_eval_log(log, "log.json", format="json")
    return json.loads(Path("log.json").read_bytes())


def cases():
    query = {"query": "lamps"}
    provider_run = beta.BetaMessage(
        id="msg_0",
        type="message",
        role="assistant",
        model="scripted",
        content=[
            beta.BetaServerToolUseBlock(type="server_tool_use", id="s", name="web_search", input=query),
            beta.BetaMCPToolUseBlock(
                type="mcp_tool_use", id="m", name="search", server_name="docs", input=query
            ),
            beta.BetaTextBlock(type="text", text=ANSWER),
        ],
        stop_reason="end_turn",
        usage=beta.BetaUsage(input_tokens=100, output_tokens=10),
    )
    custom = chat.ChatCompletionMessage(
        role="assistant",
        tool_calls=[{"id": "c", "type": "custom", "custom": {"name": "sql", "input": "SELECT 1"}}],
    )
    searches = [
        {"type": "web_search_call", "id": "w", "status": "completed", "action": {"type": "search"} | query},
        {
            "type": "mcp_call",
            "id": "m",
            "name": "search",
            "server_label": "docs",
            "arguments": json.dumps(query),
        },
    ]
    return {
        "anthropic_provider_tools": [provider_run.model_dump(mode="json", exclude_none=True)],
        "openai_custom_tool": [custom.model_dump(mode="json")],
        "responses_provider_tools": response([*searches, ANSWER], [100, 0, 0, 10]),
        "inspect_graded": graded_log(),
        "inspect_limit": graded_log(message_limit=2),
    }


def save(path, trace):
    text = json.dumps(trace, separators=(",", ":"))  # Half the size of the indented form.
    path.parent.mkdir(exist_ok=True)
    path.write_text(text + "\n", encoding="utf-8")


def main():
    # Outside any git repository, whose remote and commit Inspect would record.
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for variant in ("whole", "invalid", "no_usage"):
            traces = {
                "inspect": as_json(inspect_log(variant)),
                "openai": openai_trace(variant),
                "responses": responses_trace(variant),
            }
            if variant != "invalid":  # Anthropic's `input` arrives already parsed.
                traces["anthropic"] = anthropic_trace(variant)
            for name, trace in traces.items():
                save(FOLDER / f"{name}_{variant}.json", trace)
        for name, trace in cases().items():
            save(FOLDER.parent / "cases" / f"{name}.json", trace)


if __name__ == "__main__":
    main()
