"""What scoring in int8 gains and costs, on a CPU without bfloat16."""

import argparse
from pathlib import Path

from ls_partial_al._process import prepare_process


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("gold", type=Path)
    arguments = parser.parse_args()
    # Before torch is imported.
    prepare_process()
    from benchmarks.hardware import describe
    from benchmarks.speed.baselines import Baseline
    from benchmarks.speed.clock import seconds
    from benchmarks.speed.comparison import against_pipeline
    from ls_partial_al._data.sentence import count_tokens
    from ls_partial_al._encoders.devices import has_fast_bfloat16
    from ls_partial_al._formats import read_sentences
    from ls_partial_al._learning.store import load_model

    model, gold = load_model(arguments.model, "cpu"), read_sentences(arguments.gold)
    if has_fast_bfloat16(model.encoder.device):
        parser.error("this chip has bfloat16: set ATEN_CPU_CAPABILITY=avx2 ONEDNN_MAX_CPU_ISA=AVX2")
    print(describe(model.encoder.device))
    bare = [sentence.unlabelled() for sentence in gold]

    def report(rough: bool) -> None:
        found = []
        spent = seconds(lambda: found.extend(model.predict(bare, rough=rough)))
        score = model.task.score(gold, [prediction.sentence for prediction in found])["score"]
        speed = count_tokens(gold) / spent
        print(f"{'int8' if rough else 'float32'}: score {score:.2f}, {speed:,.0f} words a second")

    report(rough=False)
    report(rough=True)
    if model.task.schema.task == "ner":
        baseline = Baseline(model.task, model.settings, gold)
        for _, name, ours, theirs in against_pipeline(model, gold, baseline):
            print(f"{ours:,.0f} words a second; {name}: {theirs:,.0f}; ratio {ours / theirs:.1f}")


if __name__ == "__main__":
    main()
