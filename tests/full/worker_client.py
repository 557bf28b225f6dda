"""Speaks the worker protocol, since a record keeps only the first few vectors."""

import array
import base64
import json
import socket
import subprocess

LONGEST_SILENCE_S = 300


def exchange(channel, request):
    """Returns the messages up to the request's end."""
    channel.write(json.dumps(request) + "\n")
    channel.flush()
    messages = []
    for message in map(json.loads, channel):
        assert message["type"] != "error", message["message"]
        messages.append(message)
        if message["type"] == "done":
            return messages
    raise AssertionError(f"the worker ended during {request['type']}")


def flatten(answer):
    output = answer["output"]
    if "vector" in output:
        output["vector"] = array.array("f", base64.b64decode(output["vector"])).tolist()
    return answer | output


def worker_answers(program, folder, texts, *, batch=1, weights=None, candidates=None, settings=None):
    """Each text's answer from a fresh worker, in the form of reference_answers.py."""
    paths = {
        "folder": str(folder),
        "config_folder": str(folder),
        "tokenizer_folder": str(folder),
        "weights": str(weights or folder / "model.safetensors"),
    }
    settings = {"threads": 2, "candidates": "candidates.txt" if candidates else None} | (settings or {})
    inputs = [{"text": text} if isinstance(text, str) else {"text": text[0], "pair": text[1]} for text in texts]
    batches = [inputs[start : start + batch] for start in range(0, len(texts), batch)]

    ours, theirs = socket.socketpair()
    ours.settimeout(LONGEST_SILENCE_S)
    # Python cannot choose the number of a child's descriptor; a shell can.
    with theirs:
        process = subprocess.Popen(["sh", "-c", 'exec "$0" 3<&0 </dev/null', program], stdin=theirs)
    with process, ours, ours.makefile("rw", encoding="utf-8") as channel:
        try:
            exchange(channel, {"type": "load", "id": 1, "settings": settings, "paths": paths, "candidates": candidates})
            messages = exchange(channel, {"type": "infer", "id": 2, "batches": batches, "passes": 1, "answers": True})
        finally:
            process.kill()
    return [flatten(message) for message in messages if message["type"] == "answer"]
