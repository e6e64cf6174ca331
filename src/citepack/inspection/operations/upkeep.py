"""Model inspection's part of `citepack gc`. It doesn't need the extra."""

import sqlite3
from pathlib import Path

from citepack.inspection.recent_lots import read_recent_lots
from citepack.operations.project import Project
from citepack.operations.setup.gc import Cutoff, Garbage


def find_old_files(project: Project, _records: sqlite3.Connection, cutoff: Cutoff) -> Garbage:
    """Find old lots and gate results. Other work trees prune their own recent lots."""
    others = [folder for folder in project.shared.all_folders() if folder != project.state_dir]
    kept = {f"lot-{id}" for folder in others for id in read_recent_lots(folder)}

    def older(pattern: str) -> list[Path]:
        found = (path for path in project.shared_dir.glob(pattern) if path.stem not in kept)
        return [path for path in found if path.stat().st_mtime <= cutoff.seconds]

    lots, results = older("inspection/lot-*.json"), older("inspection/result-*.json")
    return Garbage({"lots": len(lots), "gate_results": len(results)}, [*lots, *results])
