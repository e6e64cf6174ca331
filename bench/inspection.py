"""Evaluating 500 ids of 100 objects each, against pycocotools on the same COCO JSON.

    python -m bench.inspection

Both go from JSON text to the same three counts. pycocotools is set to do no more than we do: one
IoU threshold, one range of areas, and no `accumulate`. Exits 1 unless we are faster.
"""

import contextlib
import io
import json
import random
import sys

from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from bench.timing import medians
from citepack.inspection.evaluation import evaluate
from citepack.inspection.reading.sources import read_predictions, read_truth
from citepack.inspection.records import InputText, Thresholds

IDS, OBJECTS, LABELS = 500, 100, ("particle", "scratch", "pattern")
Counts = tuple[int, int, int]


def coco_counts(dataset: dict, results: list[dict], iou: float, score: float) -> Counts:
    """True positives, false positives and false negatives, as pycocotools matches them."""
    with contextlib.redirect_stdout(io.StringIO()):
        truth = COCO()
        truth.dataset = {"info": {}, **dataset}
        truth.createIndex()
        strong = [result for result in results if result["score"] >= score]
        judge = COCOeval(truth, truth.loadRes(strong) if strong else COCO(), "bbox")
        judge.params.iouThrs, judge.params.maxDets = [iou], [len(results)]
        judge.params.areaRng, judge.params.areaRngLbl = [[0, 1e12]], ["all"]
        judge.evaluate()
    tp = fp = fn = 0
    for image in filter(None, judge.evalImgs):
        matched, counts = image["dtMatches"][0] > 0, ~image["dtIgnore"][0]
        tp += int((matched & counts).sum())
        fp += int((~matched & counts).sum())
        fn += int(((image["gtMatches"][0] == 0) & (image["gtIgnore"] == 0)).sum())
    return tp, fp, fn


def our_counts(truth_text: str, results_text: str) -> Counts:
    truth = read_truth(InputText("truth.json", truth_text))
    predictions = read_predictions(InputText("results.json", results_text), truth)
    result = evaluate(truth, predictions, Thresholds())
    return result.tp, result.fp, result.fn


def make_data() -> tuple[str, str]:
    """Each prediction is a true box, moved a little or a lot."""
    rng, annotations, results = random.Random(1), [], []
    for number in range(IDS * OBJECTS):
        x, y, width, height = *(rng.uniform(0, 960) for _ in "xy"), *rng.sample(range(10, 60), 2)
        shared = {"image_id": number // OBJECTS + 1, "category_id": rng.randint(1, len(LABELS))}
        own = {"id": number + 1, "area": width * height, "iscrowd": 0}
        annotations.append({**shared, **own, "bbox": [round(x, 2), round(y, 2), width, height]})
        moved = [round(x + rng.gauss(0, 4), 2), round(y + rng.gauss(0, 4), 2), width, height]
        results.append({**shared, "bbox": moved, "score": round(rng.uniform(0.4, 1), 3)})
    dataset = {
        "images": [{"id": number + 1} for number in range(IDS)],
        "categories": [{"id": number, "name": name} for number, name in enumerate(LABELS, 1)],
        "annotations": annotations,
    }
    return json.dumps(dataset), json.dumps(results)


def main() -> int:
    truth, results = make_data()
    contenders = {
        "citepack": lambda: our_counts(truth, results),
        "pycocotools": lambda: coco_counts(json.loads(truth), json.loads(results), 0.5, 0.5),
    }
    counts = {name: run() for name, run in contenders.items()}
    times = medians(contenders, rounds=5)
    for name, seconds in times.items():
        print(f"{name:12} {seconds:6.2f} s   tp, fp, fn = {counts[name]}")
    print(f"pycocotools takes {times['pycocotools'] / times['citepack']:.1f} times as long.")
    same = counts["citepack"] == counts["pycocotools"]
    return 0 if same and times["citepack"] < times["pycocotools"] else 1


if __name__ == "__main__":
    sys.exit(main())
