"""Records with seeded times, for mixes of cases that no quick run gives."""

import itertools
import json
import random

TEXTS = [
    "왜 하필이면 오늘이야",
    "Zażółć gęślą jaźń, zanim źrebię wróci z łąki.",
    "One thing after another, and never a quiet afternoon in between.",
    "커피가 없으니 홍차라도 마시자, 없는 것보다는 낫지 않겠니? 어제도 그랬고 내일도 아마 그럴 것이다",
]
STAGES_MS = {"resolve": 0.2, "startup": 430, "config": 0.1, "tokenizer": 3, "checkpoint": 60, "prepare": 120}
MESSAGES = {
    "failed": "cannot load the checkpoint model.safetensors\n  it ends in the middle of a tensor\n  Download it again.",
    "crashed": "the worker died of SIGSEGV",
    "timeout": "the case did not end within 20 s",
    "out_of_memory": "the worker passed the limit of 4 GB",
    "unsupported": "this back end cannot compute in int8",
    "interrupted": "SIGINT arrived",
    "not_run": "the suite ended before it",
}
MACHINE = {
    "host": "bench-1",
    "system": "Linux 6.1",
    "cpu": "Example CPU",
    "cpus": 2,
    "cores": 2,
    "memory_bytes": 8 * 10**9,
}


def case(model="속담/proverbs-base", status="ok", slower=1.0, task="classification", texts=TEXTS, seed=0, **settings):
    """A case that is cut short in its inference keeps its samples, which are then the fastest of all."""
    name = " ".join([model, *(f"{key}={value}" for key, value in sorted(settings.items()))])
    settings = {"model": model, "backend": "libtorch", "precision": "fp32", "batch": 1, "processes": 6} | settings
    result = {"id": name, "status": status, "settings": settings, "processes": [], "sentences": []}
    partial = status in ("crashed", "timeout", "interrupted")
    if status != "ok":
        result["failure"] = {"stage": "inference" if partial else "checkpoint", "message": MESSAGES[status]}
    if status == "not_run":
        return result
    settings["threads"] = 2
    result["machine"] = MACHINE
    if status != "ok" and not partial:
        return result

    noise = random.Random(f"{name} {seed}")
    size = random.Random(model).uniform(0.2, 4) * (0.001 if partial else 1)
    speed = {"libtorch": 1, "onnxruntime": 0.7}.get(settings["backend"], 1.3) * {"int8": 0.5}.get(
        settings["precision"], 1
    )
    scale = size * slower * speed * settings["batch"] ** 0.8 * settings.get("length", 16) / 16
    processes = range(settings["processes"])

    def ns(ms):
        return max(1, round(ms * 1e6 * noise.uniform(0.97, 1.03)))

    result["engine"] = {"name": settings["backend"], "versions": {settings["backend"]: "1.2.3"}}
    result["model"] = {"task": task, "precision": settings["precision"], "parameters": 109_000_000}
    for _ in processes:
        stages = {stage: ns(ms * size * speed) for stage, ms in STAGES_MS.items()} | {"first_inference": ns(46 * scale)}
        result["processes"].append({"stages_ns": stages, "peak_rss_bytes": ns(300 + 200 * size * speed)})
    for number, text in enumerate(texts):
        ms = scale * (4 + min(len(text), 100) / 5)
        labels = ["가는 날이 장날", "Gdzie kucharek sześć"]
        flipped = settings["precision"] == "int8" and number == 0 and size > 2
        result["sentences"].append(
            {
                "text": text,
                "token_ids": list(range(settings.get("length", 2 + min(len(text), 100) // 3))),
                "output": {"labels": labels[:: -1 if flipped else 1], "scores": [0.72, 0.28]},
                "samples_ns": [[ns(ms) for _ in range(4)] for _ in processes],
                "parts_ns": {
                    part: [ns(time) for _ in processes]
                    for part, time in (("tokenize", 0.004), ("forward", ms * 0.99), ("decode", 0.02))
                },
            }
        )
    return result


def suite(models=25, slower=1.0, seed=0):
    """Eight settings of each model, with every status among them."""
    cases = []
    statuses = itertools.cycle(MESSAGES)
    for number in range(models):
        model = ["속담/proverbs", "żółw/herbert-cased", "example-org/all-purpose-encoder-L12"][
            number % 3
        ] + f"-{number}"
        task = "classification" if number % 2 else "reverse-dictionary"
        for backend, precision, batch in itertools.product(["libtorch", "onnxruntime"], ["fp32", "int8"], [1, 8]):
            status = next(statuses) if len(cases) % 11 == 5 else "ok"
            factor = slower if number == 1 else 1
            result = case(model, status, factor, task, seed=seed, backend=backend, precision=precision, batch=batch)
            result["labels"] = {"family": "bert" if number % 4 < 3 else "electra"}
            if status == "unsupported":
                result["expect_failure"] = "int8 needs a newer runtime"
            cases.append(result)
    return cases


def write_run(folder, cases, day=1, commit=None):
    origin = {
        "version": "0.1.0",
        "started": f"2026-01-{day:02}T10:15:00Z",
        "command": ["wisdom-bench", "suite", "my suite.json"],
    }
    if commit:
        origin["commit"] = commit
    folder.mkdir(parents=True)
    (folder / "run.json").write_text(json.dumps({"format": 1, "origin": origin, "cases": cases}))
    return folder
