"""A learner at work, through the operations."""

import zipfile

import yaml

from citepack.lessons.operations import editing, learning, notebooks, runs


def lesson(*sections, id="one", category="team", **meta):
    document = {"meta": {"id": id, "category": category, **meta}, "sections": list(sections)}
    return yaml.safe_dump(document, allow_unicode=True, sort_keys=False)


def task(id, starter, check, **exercise):
    return {"id": id, "exercise": {"starterCode": starter, **exercise}, "check": check}


def equals(name, value):
    return {"type": "variable", "variableName": name, "expectedValue": value}


def offer_wheel(folder, monkeypatch, name="tinylib"):
    """uv is given this one package, and no network."""
    folder.mkdir(exist_ok=True)
    with zipfile.ZipFile(folder / f"{name}-1.0-py3-none-any.whl", "w") as wheel:
        info = f"{name}-1.0.dist-info"
        wheel.writestr(f"{name}.py", "ANSWER = 42\n")
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{info}/RECORD", "")
    monkeypatch.setenv("UV_FIND_LINKS", str(folder))
    monkeypatch.setenv("UV_OFFLINE", "1")
    monkeypatch.setenv("UV_CACHE_DIR", str(folder / "cache"))


class Learner:
    def __init__(self, repo):
        self.repo = repo
        self.project = repo.project()

    def start(self, name):
        return notebooks.start_lesson(self.project, notebooks.StartLesson(name)).lesson

    def open(self, *sections, **meta):
        self.repo.write({".citepack/lessons/one.yaml": lesson(*sections, **meta)})
        return self.start("team/one")

    @property
    def view(self):
        return notebooks.read_cells(self.project, notebooks.InNotebook())

    def cell(self, id):
        return next(cell for cell in self.view.cells if cell.id == id)

    def add(self, code, by="learner", after=None):
        request = editing.WriteCell("insert", after, code, by=by)
        return editing.write_cell(self.project, request).cells[0].id

    def edit(self, id, code, by="learner"):
        return editing.write_cell(self.project, editing.WriteCell("update", id, code, by=by))

    def run(self, id, source=None, **options):
        """Approves whatever is shown."""
        shown = runs.preview_run(self.project, runs.RunCell(id, source, **options)).digest
        request = runs.RunCell(id, source, confirmed="terminal", shown=shown, **options)
        return runs.run_cell(self.project, request)

    def do(self, code, **options):
        """Run new code, and give its run."""
        return self.run(self.add(code), **options).cell.run

    def verdict(self, section, source=None):
        return self.run(f"{section}.exercise", source).cell.verdict

    def hint(self, id):
        return learning.show_hint(self.project, notebooks.InCell(id))

    def answer(self, id, choice):
        return learning.answer_quiz(self.project, learning.AnswerQuiz(id, choice))

    def progress(self):
        """As another process would find it."""
        return learning.show_progress(self.repo.project(), learning.ShowProgress())
