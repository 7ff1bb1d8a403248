"""Makes a set of views of each model in a folder, on a Dask cluster: python3 on_dask.py MODELS SETS [VIEWS [SCHEDULER]]

The workers must see both folders. Without a scheduler's address, two start on this machine.
"""
# mypy: allow-untyped-calls

import sys
from pathlib import Path

import multi_view
from distributed import Client, KilledWorker, wait

ENDINGS = {".glb", ".gltf", ".obj", ".ply", ".stl"}


def make_sets(client: Client, models: Path, sets: Path, count: int) -> dict[Path, BaseException]:
    """Skips the sets that are done, and returns the error of each model that failed."""
    client.upload_file(multi_view.__file__)  # Each worker imports it once, and so keeps one renderer.
    files = (path for path in models.rglob("*") if path.suffix.lower() in ENDINGS and path.is_file())
    found = sorted(path.relative_to(models) for path in files)
    left = [name for name in found if not (sets / name / "transforms.json").exists()]

    def attempt(names: list[Path]) -> dict[Path, BaseException]:
        jobs = {
            name: client.submit(multi_view.make_set, models / name, sets / name, count, pure=False) for name in names
        }
        wait(list(jobs.values()))
        return {name: job.exception() for name, job in jobs.items() if job.status == "error"}

    failures = attempt(left)
    # Dask blames a worker's death on all that waited there. Alone, each of those can fail only by its own fault.
    for name in [name for name, error in failures.items() if isinstance(error, KilledWorker)]:
        del failures[name]
        failures |= attempt([name])
    print(f"{len(left) - len(failures)} made, {len(found) - len(left)} done before, {len(failures)} failed")
    return failures


if __name__ == "__main__":
    models, sets, count = Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else 100
    with Client(sys.argv[4]) if sys.argv[4:] else Client(n_workers=2, threads_per_worker=1) as client:
        failures = make_sets(client, models.resolve(), sets.resolve(), count)
    sys.exit("\n".join(f"{name}: {error}" for name, error in failures.items()) or None)
