"""Run the benchmarks beside the peers, and optionally write them into the manual."""

import argparse
import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks import manual, quality, speed, unusual
from benchmarks.harness import AVX2, BEFORE, Race


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    parser.add_argument("sections", nargs="*", help="by default, all")
    parser.add_argument("--data", type=Path, help="folder with sse/, sipu/ and pmed/, for 'optima'")
    parser.add_argument("--seed", type=int, default=0, help="the first seed, for 'optima'")
    parser.add_argument("--write", action="store_true", help="update docs/benchmarks.md")
    parser.add_argument("--avx2", action="store_true", help="keep every library from AVX-512")
    parser.add_argument("--before", help="another checkout of clusterlab, to time as well")
    options = parser.parse_args()
    os.environ |= (AVX2 if options.avx2 else {}) | (
        {BEFORE: os.path.abspath(options.before)} if options.before else {}
    )
    sections: dict[str, Callable[[], Iterator[Race]]] = {
        "optima": partial(quality.optima, options.data, options.seed),
        "thorough": partial(quality.thorough, options.data),
        "unseen": quality.unseen,
        "start": speed.from_a_start,
        "untuned": speed.untuned_from_a_start,
        "wide": unusual.wide,
        "awkward": unusual.awkward,
        "waits": unusual.waits,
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
        if name in ("optima", "thorough") and not options.data:
            print(f"\n{name}: skipped, since it needs --data")
            continue
        print(f"\n{name} (time; cost or result; added memory)")
        races = []
        for race in sections[name]():
            against = {"the fastest peer": race.fastest_peer, "before": race.before}
            ratios = [
                f"{other.seconds / race.ours.seconds:.2f}× {name}"
                for name, other in against.items()
                if other
            ]
            print(f"  {race.work}", *ratios, sep="; ")
            print(
                *(
                    f"      {result.name:26}{result}"
                    for result in [*race.results, race.before]
                    if result
                ),
                sep="\n",
                flush=True,
            )
            races.append(race)
        if options.write:
            manual.write(name, races)


if __name__ == "__main__":
    main()
