"""Writes a folder's model.py from the parts that it needs, and its requirements.txt."""

from __future__ import annotations

import json
from importlib import metadata
from pathlib import Path

from .recipe import Recipe

PRECISIONS = {
    "openvino": {"fp32": "f32", "bf16": "bf16"},
    "transformers": {"fp32": "float32", "bf16": "bfloat16", "int8": "qint8"},
    "sentence_transformers": {"fp32": "float32", "bf16": "bfloat16"},
}
ANSWERS = {"embedding": "vectors", "token-classification": "token_labels"}
STANDARD_MODULES = ("json", "pathlib", "sys")
USAGE = """\"\"\"Loads the model in this folder, and answers {takes}s. It needs only what requirements.txt lists.

    import model
    network, tokenizer = model.load_checkpoint(), model.load_tokenizer()
    answers = model.infer(network, tokenizer, [{example}])

To try it: python model.py {argument}
\"\"\""""
EXAMPLES = {
    "text": {"example": '"A text."', "argument": '"A text."'},
    "image": {"example": 'PIL.Image.open("photo.jpg")', "argument": "photo.jpg"},
}


def read_part(name: str) -> str:
    return (Path(__file__).parent / "parts" / f"{name}.py.in").read_text()


def parts_of(recipe: Recipe, runtime: str) -> list[str]:
    if runtime == "sentence_transformers":
        return [runtime, "text_main"]
    if recipe.task == "text-generation":
        return ["generator", "text_main"]
    answers = [ANSWERS.get(recipe.task, "labels"), *([recipe.scoring] if recipe.labels else [])]
    return [runtime, recipe.takes, *answers, f"{recipe.takes}_main"]


def write_requirements(folder: Path, modules: set[str]) -> None:
    names = {"PIL": "pillow", "sentence_transformers": "sentence-transformers"}
    packages = {names.get(module, module) for module in modules - set(STANDARD_MODULES)}
    # A local version, as in 2.14.1+cpu, is on no index.
    lines = (f"{package}=={metadata.version(package).partition('+')[0]}\n" for package in sorted(packages))
    (folder / "requirements.txt").write_text("".join(lines))


def write_script(folder: Path, recipe: Recipe, runtime: str, precision: str, threads: int) -> None:
    imports, bodies = {"from pathlib import Path"}, []
    for part in map(read_part, parts_of(recipe, runtime)):
        head, _, body = part.partition("\n\n\n") if part.startswith("import ") else ("", "", part)
        imports.update(head.splitlines())
        bodies.append(body.strip())
    constants = {"TASK": recipe.task, "THREADS": threads, **recipe.constants}
    if runtime in PRECISIONS:
        constants["PRECISION"] = PRECISIONS[runtime][precision]
    # A value from the model's files is only ever written by repr() or as JSON.
    lines = ["HERE = Path(__file__).resolve().parent", *(f"{name} = {value!r}" for name, value in constants.items())]
    if recipe.labels:
        (folder / "labels.json").write_text(json.dumps(recipe.labels, indent=0))
        imports.add("import json")
        lines.append('LABELS = json.loads((HERE / "labels.json").read_text())')
    module_of = {line: line.split()[1].partition(".")[0] for line in imports}
    own = sorted((line for line in imports if module_of[line] in STANDARD_MODULES), key=lambda line: (line < "i", line))
    groups = [USAGE.format(takes=recipe.takes, **EXAMPLES[recipe.takes]), "\n".join(own)]
    groups += [
        "\n".join(sorted(imports - set(own), key=lambda line: (line != "import torch", line.lower()))),
        "\n".join(lines),
    ]
    (folder / "model.py").write_text("\n\n\n".join(["\n\n".join(groups), *bodies]) + "\n", encoding="utf-8")
    extras = {"sentence_transformers": {"transformers"}}.get(runtime, set())
    needs_timm = str(constants.get("CLASS")).startswith("Timm")
    write_requirements(folder, {runtime, *module_of.values(), *extras, *(["timm"] if needs_timm else [])})
