"""Adapts a model to 500 rows of hateval-en, and shows what that does to its attributes."""

import sys
import tempfile
import time

import hatekeras

ROWS = 500


def main() -> None:
    with tempfile.TemporaryDirectory() as workdir:
        started = time.monotonic()
        run = hatekeras.fit(start_from=sys.argv[1], data="hateval-en", limit=ROWS, workdir=workdir)
        seconds, score = time.monotonic() - started, run.metrics["validation"].macro_f1
        print(f"{seconds:.0f} s, macro-F1 {score:.3f} on dev")
        for data in ("toxic-spans", "wikitalk"):
            before, after = (hatekeras.evaluate(m, data).attributes for m in (sys.argv[1], run))
            for name, was in before.items():
                if was.roc_auc is not None:
                    print(f"{data} {name}: ROC-AUC {was.roc_auc:.3f} to {after[name].roc_auc:.3f}")


if __name__ == "__main__":
    main()
