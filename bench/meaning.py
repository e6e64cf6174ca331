"""Score `pack` on task files without a model, and with the `meaning` extra's.

python -m bench.meaning TASKS.jsonl... --clones DIR --work DIR [--model NAME_OR_FOLDER]
"""

import argparse
import os

from bench.scores import Answer, print_scores
from bench.tasks import add_task_arguments, checkouts, load_tasks
from citepack.context.embeddings.model_files import SUGGESTED
from citepack.operations.evidence.pack import PackRequest, pack
from citepack.operations.project import Project
from citepack.repo.location import locate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_task_arguments(parser)
    parser.add_argument("--model", default=SUGGESTED)
    options = parser.parse_args()
    tasks = load_tasks(options.tasks)
    models = {"no model": "off", "meaning": options.model}
    answers: dict[str, dict[str, Answer]] = {name: {} for name in models}
    for task, tree in checkouts(tasks, options.clones, options.work):
        project = Project(locate(tree))
        for name, model in models.items():
            os.environ["CITEPACK_MEANING_MODEL"] = model
            answers[name][task.id] = Answer.of(pack(project, PackRequest(task.query)))
    print_scores(tasks, answers)


if __name__ == "__main__":
    main()
