"""A loopback server that keeps the traces sent to it, as LangSmith would."""

import json
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class LangSmith(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.spans = defaultdict(dict)

    def environment(self):
        return {"LANGSMITH_TRACING": "true", "LANGSMITH_ENDPOINT": f"http://127.0.0.1:{self.server_port}"}

    def trace(self, run_id):
        """A run's spans in order, once they have all ended."""
        spans = [span for span in list(self.spans.values()) if span.get("trace_id") == run_id]
        ended = all(span.get("end_time") for span in spans)
        return sorted(spans, key=lambda span: span["dotted_order"]) if ended else []


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        limits = {"size_limit": 100, "scale_up_qsize_trigger": 1000, "scale_up_nthreads_limit": 1}
        self._send({"batch_ingest_config": {"use_multipart_endpoint": False, "scale_down_nempty_trigger": 4, **limits}})

    def do_POST(self):
        batch = json.loads(self.rfile.read(int(self.headers["content-length"])))
        for span in (*batch.get("post", ()), *batch.get("patch", ())):
            self.server.spans[span["id"]].update({key: value for key, value in span.items() if value is not None})
        self._send({})

    def _send(self, payload):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(payload).encode())

    def log_message(self, *_):
        pass
