"""A scripted reply in each provider's wire format."""

import json

JSON = "application/json"


def _text_of(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def _object_of(arguments):
    """These formats cannot carry broken JSON."""
    return {} if isinstance(arguments, str) else arguments


def _numbered(say, asked):
    return [(f"call_{asked.turn}_{index}", *call) for index, call in enumerate(say.calls)]


class Chat:
    """OpenAI's Chat Completions, which OpenRouter and local servers speak too."""

    def replies_in(self, body):
        return sum(message["role"] == "assistant" for message in body["messages"])

    def error(self, status, message):
        return {"error": {"message": message, "type": "api_error", "code": status}}

    def encode(self, say, asked):
        message = {"role": "assistant", "content": say.text or None}
        if say.calls:
            message["tool_calls"] = [
                {"id": id_, "type": "function", "function": {"name": n, "arguments": _text_of(a)}}
                for id_, n, a in _numbered(say, asked)
            ]
        if say.thought:
            message["reasoning_content"] = say.thought
            detail = {"type": "reasoning.encrypted", "format": "unknown", "id": "r", "index": 0}
            message["reasoning_details"] = [{**detail, "data": say.thought}]
        reason = "length" if say.cut_off else "tool_calls" if say.calls else "stop"
        choice = {"index": 0, "message": message, "finish_reason": reason}
        reply = {
            "id": "chat",
            "object": "chat.completion",
            "created": 1_790_000_000,
            "model": say.served or asked.model,
            "provider": "Loopback",
            "choices": [{**choice, "native_finish_reason": reason}],
        }
        if say.input_tokens is not None:
            reply["usage"] = {
                "prompt_tokens": say.input_tokens,
                "completion_tokens": say.output_tokens,
                "total_tokens": say.input_tokens + say.output_tokens,
                "prompt_tokens_details": {"cached_tokens": say.cached_tokens},
            }
        return JSON, json.dumps(reply)


class Responses(Chat):
    def replies_in(self, body):
        kinds = (item.get("type") for item in body["input"])
        ids = {item["call_id"].split("_")[1] for item in body["input"] if "call_id" in item}
        return len(ids) + sum(kind == "message" for kind in kinds)

    def encode(self, say, asked):
        output = []
        if say.thought:
            thought = {"type": "reasoning", "id": "rs_1", "summary": []}
            output.append({**thought, "encrypted_content": say.thought})
        if say.text and not say.calls:
            text = {"type": "output_text", "text": say.text, "annotations": []}
            message = {"type": "message", "id": "msg_1", "role": "assistant"}
            output.append({**message, "status": "completed", "content": [text]})
        output += [
            {"type": "function_call", "id": f"fc_{id_}", "call_id": id_, "name": name}
            | {"arguments": _text_of(arguments)}
            for id_, name, arguments in _numbered(say, asked)
        ]
        reply = {
            "id": "resp_1",
            "object": "response",
            "created_at": 1_790_000_000,
            "model": say.served or asked.model,
            "status": "incomplete" if say.cut_off else "completed",
            "incomplete_details": {"reason": "max_output_tokens"} if say.cut_off else None,
            "output": output,
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
            "usage": {
                "input_tokens": say.input_tokens,
                "input_tokens_details": {"cached_tokens": say.cached_tokens},
                "output_tokens": say.output_tokens,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": say.input_tokens + say.output_tokens,
            },
        }
        return JSON, json.dumps(reply)


class Anthropic(Chat):
    def error(self, status, message):
        kind = {429: "rate_limit_error", 529: "overloaded_error"}.get(status, "api_error")
        return {"type": "error", "error": {"type": kind, "message": message}}

    def encode(self, say, asked):
        blocks = []
        if say.thought:
            blocks.append({"type": "thinking", "thinking": "Hmm.", "signature": say.thought})
        if say.text:
            blocks.append({"type": "text", "text": say.text})
        blocks += [
            {"type": "tool_use", "id": id_, "name": name, "input": _object_of(arguments)}
            for id_, name, arguments in _numbered(say, asked)
        ]
        reply = {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": say.served or asked.model,
            "content": blocks,
            "stop_reason": "max_tokens" if say.cut_off else "tool_use" if say.calls else "end_turn",
            "usage": {
                "input_tokens": say.input_tokens - say.cached_tokens,
                "cache_read_input_tokens": say.cached_tokens,
                "output_tokens": say.output_tokens,
            },
        }
        return JSON, json.dumps(reply)


class Google:
    def replies_in(self, body):
        return sum(content["role"] == "model" for content in body["contents"])

    def error(self, status, message):
        name = {429: "RESOURCE_EXHAUSTED", 503: "UNAVAILABLE"}.get(status, "INTERNAL")
        return {"error": {"code": status, "message": message, "status": name}}

    def encode(self, say, asked):
        parts = [{"text": say.text}] if say.text else []
        parts += [{"functionCall": {"name": name, "args": _object_of(a)}} for name, a in say.calls]
        if say.thought:
            parts[0]["thoughtSignature"] = say.thought
        candidate = {
            "content": {"role": "model", "parts": parts},
            "finishReason": "MAX_TOKENS" if say.cut_off else "STOP",
        }
        reply = {
            "candidates": [candidate],
            "modelVersion": say.served or asked.model,
            "usageMetadata": {
                "promptTokenCount": say.input_tokens,
                "cachedContentTokenCount": say.cached_tokens,
                "candidatesTokenCount": say.output_tokens,
            },
        }
        return JSON, json.dumps(reply)


def by_path(path):
    formats = {"/chat/completions": Chat, "/responses": Responses, "/messages": Anthropic}
    return next((wire for part, wire in formats.items() if part in path), Google)()
