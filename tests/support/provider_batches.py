"""The batch APIs of the loopback provider."""

import json
import math
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from urllib.parse import parse_qs, urlsplit

PAGE = 2  # Small, so that paging is tested.


@dataclass
class Batch:
    """`fates` has "succeeded", "errored" or "expired" for each entry, once the batch has ended."""

    id: str
    entries: list
    anthropic: bool
    metadata: dict | None = None
    created: float = field(default_factory=time.time)
    fates: list | None = None
    queue_error: str = ""


class Batches:
    """OpenAI's queue holds `queue_room` requests."""

    def __init__(self, answer):
        self.answer, self._files, self.all = answer, {}, {}
        self.queue_room, self.queue_error = math.inf, "Enqueued token limit reached."

    @property
    def submitted(self):
        return sum(len(batch.entries) for batch in self.all.values())

    def end(self, fate=lambda place: "succeeded"):
        """End every open batch; `fate(place)` says how each of its requests went."""
        for batch in self.all.values():
            batch.fates = batch.fates or [fate(place) for place in range(len(batch.entries))]

    def handle(self, seen):
        """The body of the response, or None for a path that is not known."""
        address = urlsplit(seen.path)
        anthropic = "/messages/" in address.path
        match seen.method, address.path.replace("/messages", "").split("/")[2:]:
            case "POST", ["files"]:
                name = f"file-{len(self._files)}"
                self._files[name] = [json.loads(x) for x in seen.raw.splitlines() if x.startswith(b"{")]
                return {"id": name, "object": "file"}
            case "POST", ["batches"]:
                body, name = seen.body, f"batch_{len(self.all)}"
                entries = body["requests"] if anthropic else self._files[body["input_file_id"]]
                self.all[name] = Batch(name, entries, anthropic, body.get("metadata"))
                if sum(len(one.entries) for one in self.all.values() if not one.fates) > self.queue_room:
                    self.all[name].fates, self.all[name].queue_error = ["rejected"], self.queue_error
                return self._describe(self.all[name])
            case "GET", ["batches"]:
                return self._page(anthropic, parse_qs(address.query))
            case "GET", ["batches", name] if name in self.all:
                return self._describe(self.all[name])
            case "GET", ["batches", name, "results"]:
                return self._lines(self.all[name], ("succeeded", "errored", "expired"))
            case "GET", ["files", name, "content"]:
                name, _, part = name.partition("-")
                return self._lines(self.all[name], ("succeeded",) if part == "out" else ("errored",))
        return None

    def _page(self, anthropic, query):
        names = [name for name, batch in reversed(self.all.items()) if batch.anthropic == anthropic]
        if after := query.get("after") or query.get("after_id"):
            names = names[names.index(after[0]) + 1 :]
        data = [self._describe(self.all[name]) for name in names[:PAGE]]
        return {"data": data, "has_more": len(names) > PAGE, "last_id": data[-1]["id"] if data else None}

    def _describe(self, batch):
        fates = batch.fates or ["processing"] * len(batch.entries)
        if batch.anthropic:
            kinds = ("processing", "succeeded", "errored", "canceled", "expired")
            return {
                "id": batch.id,
                "processing_status": "ended" if batch.fates else "in_progress",
                "created_at": datetime.fromtimestamp(batch.created, UTC).isoformat(),
                "request_counts": {kind: fates.count(kind) for kind in kinds},
            }
        if batch.queue_error:
            errors = {"data": [{"code": "token_limit_exceeded", "message": batch.queue_error}]}
            return {"id": batch.id, "status": "failed", "created_at": int(batch.created), "errors": errors}
        return {
            "id": batch.id,
            "status": "expired" if "expired" in fates else "completed" if batch.fates else "in_progress",
            "created_at": int(batch.created),
            "metadata": batch.metadata,
            "output_file_id": f"{batch.id}-out" if "succeeded" in fates else None,
            "error_file_id": f"{batch.id}-err" if "errored" in fates else None,
        }

    def _lines(self, batch, wanted):
        lines = [
            {"custom_id": entry["custom_id"], **self._result(batch, entry, fate)}
            for entry, fate in zip(batch.entries, batch.fates, strict=True)
            if fate in wanted
        ]
        return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in reversed(lines))

    def _result(self, batch, entry, fate):
        fault = {"error": {"type": "api_error", "message": "Internal error"}}
        if not batch.anthropic:
            status, body = (200, self.answer(entry["body"], False)) if fate == "succeeded" else (500, fault)
            return {"response": {"status_code": status, "body": body}, "error": None}
        detail = {"succeeded": {"message": self.answer(entry["params"], True)}, "errored": {"error": fault}}
        return {"result": {"type": fate, **detail.get(fate, {})}}
