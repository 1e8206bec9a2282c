"""Twenty annotators save against a real server, which meanwhile imports and retrains continuously.

python -m benchmarks.annotators [--database sqlite|postgresql] [--saves 10000] [--pause SECONDS]
"""

import argparse
import tempfile
from contextlib import nullcontext
from pathlib import Path

from benchmarks.datasets import SEMCOR_PATH, SEQUOIA_DIRECTORY
from harness import servers
from harness.live_instance import LiveInstance
from harness.load_simulation import simulate_load


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--database", choices=["sqlite", "postgresql"], default="sqlite")
    parser.add_argument("--saves", type=int, default=10_000)
    parser.add_argument("--pause", type=float, default=2.0, help="mean seconds between one annotator's saves")
    options = parser.parse_args()
    database = servers.start_postgresql(durable=True) if options.database == "postgresql" else nullcontext("")
    with (
        database as database_url,
        tempfile.TemporaryDirectory() as directory,
        LiveInstance(Path(directory, "home"), DATABASE_URL=database_url) as site,
    ):
        metrics = simulate_load(
            site,
            gold=SEQUOIA_DIRECTORY / "fr_sequoia-ud-dev.conllu",
            reviewed=SEQUOIA_DIRECTORY / "fr_sequoia-ud-train.conllu",
            imported=SEMCOR_PATH,
            language="fr",
            save_count=options.saves,
            pause=options.pause,
        )
    for name, value in metrics.items():
        print(f"{name:<22}{value:>8}")


if __name__ == "__main__":
    main()
