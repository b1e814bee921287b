"""Compares an imported classifier with transformers: its probabilities, and its speed."""

import argparse
import html
import json
import statistics
import subprocess
import sys
import time

import numpy as np

import hatekeras
from hatekeras.data.catalog import load_dataset

TEXTS, ROUNDS = 320, 9
# In a process of its own, since PyTorch and TensorFlow do not always share one.
PEER = """
import json, sys, time, numpy as np, torch, transformers
repository, texts = json.loads(input())
tokenizer = transformers.AutoTokenizer.from_pretrained(repository)
model = transformers.AutoModelForSequenceClassification.from_pretrained(repository).eval()
is_sigmoid = model.config.problem_type == "multi_label_classification"
for size in map(int, sys.stdin):
    started, ids = time.perf_counter(), tokenizer(texts).input_ids
    order, logits = np.argsort([len(row) for row in ids]), torch.zeros(len(ids), model.num_labels)
    with torch.inference_mode():
        for rows in np.split(order, range(size, len(order), size)):
            batch = tokenizer.pad({"input_ids": [ids[row] for row in rows]}, return_tensors="pt")
            logits[rows] = model(**batch).logits
    found = logits.sigmoid() if is_sigmoid else logits.softmax(1)
    print(json.dumps([time.perf_counter() - started, found.tolist()]), flush=True)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", nargs="?", default="unitary/toxic-bert")
    parser.add_argument("--model", help="its imported run, if it needed flags")
    parser.add_argument("--peer-python", default=sys.executable, help="one with transformers")
    arguments = parser.parse_args()
    tweets = load_dataset("davidson").split("validation").texts
    texts = [html.unescape(text) for text in tweets[:: len(tweets) // TEXTS][:TEXTS]]
    classifier = hatekeras.load(arguments.model or f"hf://{arguments.repository}")
    results = classifier.predict(texts)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([arguments.peer_python, "-c", PEER], **pipes) as peer:

        def ask(request: object) -> tuple[float, list[list[float]]]:
            print(request, file=peer.stdin, flush=True)
            return json.loads(peer.stdout.readline())

        print(json.dumps([arguments.repository, texts]), file=peer.stdin)
        size = min((8, 32, 16), key=lambda size: ask(size)[0])
        seconds = []
        for _ in range(ROUNDS):
            started = time.perf_counter()
            classifier.predict(texts)
            own, (theirs, expected) = time.perf_counter() - started, ask(size)
            seconds.append((own, theirs))
    # Sorted, as the two name and order the attributes differently.
    found = [sorted((result.attributes or result.scores).values()) for result in results]
    ours, theirs = (TEXTS / statistics.median(each) for each in zip(*seconds, strict=True))
    print(f"Largest difference in a probability: {np.abs(found - np.sort(expected)).max():.1e}")
    print(f"hatekeras {ours:.1f} texts a second; transformers {theirs:.1f}, in batches of {size}")
    print(f"Our lead: {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
