"""A scripted loopback server, in the wire formats of OpenAI, Gemini, Anthropic, Bedrock and Ollama."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from langchain_core.messages import HumanMessage

INPUT_TOKENS, OUTPUT_TOKENS = 100, 20


@dataclass
class Answer:
    """`text` may be a function of the request's messages, such as `redraft.testing.verdict()`."""

    text: object = ""
    finish: str | None = "stop"
    """`stop`, `length`, `blocked` or `refused`. Any other value is sent as it is."""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0
    drop: bool = False
    thought: str = ""
    """Reasoning, sent beside the text as each provider sends it."""
    call: tuple | None = None
    """The name and arguments of a tool that the model asks for."""
    usage: dict = field(default_factory=dict)
    """More token counts, in the provider's own words."""
    more: dict = field(default_factory=dict)
    """More fields of the response, in the provider's own words."""
    body: dict | str | None = None
    """The whole response, in place of all the rest."""


class ProviderServer(ThreadingHTTPServer):
    """Gives its answers in order, then repeats the last. An answer is text, an `Answer`, or a function of messages."""

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, *script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.requests, self.window = list(script), [], 32768
        self.paths, self.headers, self.capabilities, self.keep_alive = [], [], [], False
        self.lock, self.closing = threading.Lock(), threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def environment(self):
        return {
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_KEY": "sk-loopback-openai",
            "GOOGLE_GEMINI_BASE_URL": self.url,
            "GOOGLE_API_KEY": "loopback-google",
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": "sk-loopback-anthropic",
            "OLLAMA_HOST": self.url,
            "AZURE_OPENAI_ENDPOINT": self.url,
            "AZURE_OPENAI_API_KEY": "loopback-azure",
            "OPENAI_API_VERSION": "2025-04-01-preview",
            "AWS_ENDPOINT_URL": self.url,
            "ANTHROPIC_BEDROCK_BASE_URL": self.url,
            "AWS_REGION": "us-east-1",
            "AWS_ACCESS_KEY_ID": "loopback-aws-id",
            "AWS_SECRET_ACCESS_KEY": "loopback-aws",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def answer(self, body):
        with self.lock:
            self.requests.append(body)
            line = self.script[min(len(self.requests), len(self.script)) - 1]
        messages = [HumanMessage(text) for _, text in turns(body)]
        while callable(line):
            line = line(messages)
        answer = line if isinstance(line, Answer) else Answer(line)
        return answer, answer.text(messages) if callable(answer.text) else answer.text


def turns(body):
    """A request's (role, text) pairs, in any of the formats."""
    pairs = []
    if "prompt" in body:
        return [("user", body["prompt"])]
    for turn in body.get("messages") or body.get("input") or body["contents"]:
        content = turn.get("content") or turn.get("parts") or ""
        text = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
        pairs.append(({"model": "assistant", "developer": "system"}.get(turn["role"], turn["role"]), text))
    return pairs


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    @property
    def protocol_version(self):
        return "HTTP/1.1" if self.server.keep_alive else "HTTP/1.0"

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if self.path == "/api/show":
            facts = {"llama.context_length": self.server.window}
            self._send(200, {"model_info": facts, "capabilities": self.server.capabilities})
            return
        self.server.paths.append(self.path)
        self.server.headers.append(self.headers)
        answer, text = self.server.answer(body)
        self.server.closing.wait(answer.delay)
        if answer.drop:
            return
        if answer.body is not None:
            self._send(answer.status, answer.body, answer.headers)
            return
        if answer.status != 200 and self.path.startswith("/model/"):
            self._send(answer.status, {"message": text}, answer.headers)
            return
        if answer.status != 200:
            error = text if self.path == "/api/chat" else {"message": text, "code": answer.status, "type": "error"}
            self._send(answer.status, {"error": error}, answer.headers)
            return
        wire = next(wire for part, wire in _WIRES.items() if part in self.path)
        reply = wire(body, text, answer.finish) | answer.more
        if answer.thought:
            _add_thought(reply, answer.thought)
        if answer.call:
            _add_call(reply, *answer.call)
        if answer.usage:
            reply.get("usage", reply.get("usageMetadata")).update(answer.usage)
        if wire is _openai and body.get("stream"):
            if not body.get("stream_options", {}).get("include_usage"):
                del reply["usage"]
            reply["choices"][0]["delta"] = reply["choices"][0].pop("message")
            chunk = json.dumps({**reply, "object": "chat.completion.chunk"})
            self._send(200, f"data: {chunk}\n\ndata: [DONE]\n\n", {"content-type": "text/event-stream"})
        else:
            self._send(200, reply)

    def _send(self, status, payload, headers=()):
        data = (payload if isinstance(payload, str) else json.dumps(payload)).encode()
        with suppress(ConnectionError):  # The client may have given up.
            self.send_response(status)
            for name, value in {"content-type": "application/json", **dict(headers)}.items():
                self.send_header(name, value)
            self.send_header("content-length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


def _openai(body, text, finish):
    message = {"role": "assistant", "content": text}
    if finish == "refused":
        message = {"role": "assistant", "content": None, "refusal": text}
    reason = {"length": "length", "blocked": "content_filter", "refused": "stop"}.get(finish, finish)
    return {
        "id": "1",
        "object": "chat.completion",
        "created": 0,
        "system_fingerprint": None,
        "model": body["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": {
            "prompt_tokens": INPUT_TOKENS,
            "completion_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        },
    }


def _gemini(body, text, finish):
    usage = {
        "promptTokenCount": INPUT_TOKENS,
        "candidatesTokenCount": OUTPUT_TOKENS,
        "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
    }
    if finish == "refused":
        return {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}, "usageMetadata": usage}
    reason = {"stop": "STOP", "length": "MAX_TOKENS", "blocked": "SAFETY"}.get(finish, finish)
    candidate = {"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": reason}
    return {"candidates": [candidate], "usageMetadata": usage}


def _anthropic(body, text, finish):
    reasons = {"stop": "end_turn", "length": "max_tokens", "blocked": "refusal", "refused": "refusal"}
    return {
        "id": "1",
        "type": "message",
        "role": "assistant",
        "model": body["model"],
        "content": [{"type": "text", "text": text}],
        "stop_reason": reasons.get(finish, finish),
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    }


def _responses(body, text, finish):
    part = {"type": "output_text", "text": text, "annotations": []}
    message = {"type": "message", "id": "1", "role": "assistant", "phase": "final_answer", "content": [part]}
    return {
        "id": "1",
        "object": "response",
        "model": body["model"],
        "status": "completed" if finish == "stop" else "incomplete",
        "output": [message],
        "usage": {
            "input_tokens": INPUT_TOKENS,
            "output_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        },
    }


def _bedrock(body, text, finish):
    reasons = {"stop": "end_turn", "length": "max_tokens", "blocked": "content_filtered"}
    content = {"text": text}
    if forced := body.get("toolConfig", {}).get("toolChoice", {}).get("tool"):
        with suppress(ValueError):
            content = {"toolUse": {"toolUseId": "1", "name": forced["name"], "input": json.loads(text)}}
    return {
        "output": {"message": {"role": "assistant", "content": [content]}},
        "stopReason": "guardrail_intervened" if finish == "refused" else reasons.get(finish, finish),
        "usage": {
            "inputTokens": INPUT_TOKENS,
            "outputTokens": OUTPUT_TOKENS,
            "totalTokens": INPUT_TOKENS + OUTPUT_TOKENS,
        },
    }


def _bedrock_invoke(body, text, finish):
    """Llama's format or Claude's."""
    if "prompt" in body:
        return {"generation": text, "stop_reason": finish}
    return _anthropic({"model": "claude"}, text, finish)


def _ollama(body, text, finish):
    return {
        "model": body["model"],
        "message": {"role": "assistant", "content": text},
        "done": True,
        "done_reason": finish,
        "prompt_eval_count": INPUT_TOKENS,
        "eval_count": OUTPUT_TOKENS,
    }


def _add_thought(reply, thought):
    if "choices" in reply:
        reply["choices"][0]["message"]["reasoning_content"] = thought
    elif "candidates" in reply:
        reply["candidates"][0]["content"]["parts"].insert(0, {"text": thought, "thought": True})
    elif "content" in reply:
        reply["content"].insert(0, {"type": "thinking", "thinking": thought, "signature": "1"})
    elif reply.get("object") == "response":
        part = {"type": "output_text", "text": thought, "annotations": []}
        reply["output"].insert(0, {**reply["output"][0], "id": "0", "phase": "commentary", "content": [part]})
    elif "output" in reply:
        reply["output"]["message"]["content"].insert(0, {"reasoningContent": {"reasoningText": {"text": thought}}})
    else:
        reply["message"]["thinking"] = thought


def _add_call(reply, name, args):
    if "choices" in reply:
        call = {"id": "1", "type": "function", "function": {"name": name, "arguments": json.dumps(args)}}
        reply["choices"][0]["message"]["tool_calls"], reply["choices"][0]["finish_reason"] = [call], "tool_calls"
    elif "candidates" in reply:
        reply["candidates"][0]["content"]["parts"] = [{"functionCall": {"name": name, "args": args}}]
    elif "content" in reply:
        reply.update(content=[{"type": "tool_use", "id": "1", "name": name, "input": args}], stop_reason="tool_use")
    elif reply.get("object") == "response":
        reply["output"] = [{"type": "function_call", "call_id": "1", "name": name, "arguments": json.dumps(args)}]
    elif "output" in reply:
        reply["output"]["message"]["content"] = [{"toolUse": {"toolUseId": "1", "name": name, "input": args}}]
        reply["stopReason"] = "tool_use"
    else:
        reply["message"]["tool_calls"] = [{"function": {"name": name, "arguments": args}}]


_WIRES = {
    "/chat/completions": _openai,
    ":generateContent": _gemini,
    "/v1/messages": _anthropic,
    "/api/chat": _ollama,
    "/responses": _responses,
    "/converse": _bedrock,
    "/invoke": _bedrock_invoke,
}
