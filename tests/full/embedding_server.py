"""A small server of the kind that users write: embedding_server.py --port PORT [--model MODEL].

Without a model it answers with each text's length, for the manual's examples.
"""

import argparse
import json
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

parser = argparse.ArgumentParser()
parser.add_argument("--port", type=int, required=True)
parser.add_argument("--model")
options = parser.parse_args()
if options.model:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(options.model)


def embed(texts):
    return model.encode(texts).tolist() if options.model else [[len(text), 1] for text in texts]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        start = time.perf_counter()
        vectors = embed([request["inputs"]] if self.path == "/predict" else request["input"])
        took_ms = 1000 * (time.perf_counter() - start)
        body = json.dumps({"data": [{"index": at, "embedding": vector} for at, vector in enumerate(vectors)]}).encode()
        self.send_response(200)
        self.send_header("Server-Timing", f"model;dur={took_ms:.3f}")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


ThreadingHTTPServer(("127.0.0.1", options.port), Handler).serve_forever()
