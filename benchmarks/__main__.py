"""Run the benchmarks beside the peers, and optionally write them into the manual."""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks import manual, quality, speed
from benchmarks.harness import Race


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    parser.add_argument("sections", nargs="*", help="by default, all")
    parser.add_argument("--data", type=Path, help="folder with sse/, sipu/ and pmed/, for 'optima'")
    parser.add_argument("--write", action="store_true", help="update docs/benchmarks.md")
    options = parser.parse_args()
    sections: dict[str, Callable[[], Iterator[Race]]] = {
        "optima": partial(quality.optima, options.data),
        "unseen": quality.unseen,
        "start": speed.from_a_start,
        "small": speed.small_data,
        "default": speed.default_on_large,
        "medoids": speed.medoids,
        "large-medoids": speed.large_medoids,
        "scores": speed.scores,
        "parts": speed.parts,
        "growth": speed.growth,
        "start-up": speed.start_up,
    }
    if unknown := set(options.sections) - set(sections):
        parser.error(f"no section {', '.join(unknown)}; choose from {', '.join(sections)}")
    for name in options.sections or sections:
        if name == "optima" and not options.data:
            print("\noptima: skipped, since it needs --data")
            continue
        print(f"\n{name} (time; cost or result; added memory)")
        races = []
        for race in sections[name]():
            print(
                f"  {race.work}" + (f": {race.ratio:.2f}× the fastest peer" if race.ratio else "")
            )
            print(
                *(f"      {result.name:26}{result}" for result in race.results),
                sep="\n",
                flush=True,
            )
            races.append(race)
        if options.write:
            manual.write(name, races)


if __name__ == "__main__":
    main()
