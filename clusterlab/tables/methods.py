"""A paragraph that says what was done, for the methods section of a paper."""

from collections import defaultdict
from collections.abc import Sequence
from importlib.metadata import version

import pandas as pd

from clusterlab.choosing import KChoice
from clusterlab.choosing.fitting import Method
from clusterlab.choosing.rule import RULE
from clusterlab.show.wording import FEW, count
from clusterlab.tables.clustering import RESAMPLES
from clusterlab.tables.preparation import Preparation, literals

_READ_AS = {
    "category": "treated the values as unordered categories",
    "duration": "converted durations to seconds",
    "rating": "took the number in each rating",
}


def paragraph(data: Preparation, method: Method, choice: KChoice, is_given: bool) -> str:
    names, seed = [column.name for column in data.columns], method.random_state
    sentences = [
        f"We clustered {count(len(data.kept), 'row')} on {count(len(names), 'variable')} "
        f"({_among(names, data.table.names)}) with clusterlab {version('clusterlab')}.",
        *_variables(data),
        *_steps(data, method),
        *_choice(choice, is_given),
        f"A cluster's stability is its mean Jaccard index with its best match in {RESAMPLES} "
        "refits on subsamples.",
        f"The random seed was {seed}." if isinstance(seed, int) else "No random seed was fixed.",
    ]
    return " ".join(sentences)


def _all(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _among(names: list[str], everything: list[str]) -> str:
    """Every name or, where that is much shorter, the others."""
    others = pd.Index(everything).difference(names, sort=False).tolist()
    if len(names) <= FEW + len(others):
        return _all(names)
    return f"all but {_all(others)}" if others else "all of them"


def _variables(data: Preparation) -> list[str]:
    """What was done to the variables. Those that were treated alike share a sentence."""
    treated = defaultdict(list)
    for column in data.columns:
        name, kind, done = column.name, column.kind, []
        if codes := sorted({*data.options.marks(name), *literals(data.codes.get(name, []))}):
            done.append(f"treated {_all(codes)} as missing")
        if isinstance(kind, dict):
            done.append(f"scored {_all([f'{word} as {score}' for word, score in kind.items()])}")
        elif column.levels and not column.is_nominal:
            done.append(f"ranked the levels in the order {', '.join(column.levels)}")
        elif kind != "number":
            done.append(_READ_AS[kind])
        if name in data.logged:
            floor = f", after raising values below {data.logged[name]:g} to that"
            done.append("took natural logarithms" + floor * any(column.values < data.logged[name]))
        for step in done:
            treated[step].append(name)
    used = [column.name for column in data.columns]
    return [f"For {_among(names, used)}, we {step}." for step, names in treated.items()]


def _steps(data: Preparation, method: Method) -> list[str]:
    options, is_gower, is_kmeans = data.options, data.features.is_gower, method.name == "kmeans"
    scaling = "standardised to mean 0 and standard deviation 1" if options.scale else "not scaled"
    steps = {
        f"We excluded {count(data.n_summary, 'row')} of totals or other summaries.": data.n_summary,
        f"We excluded {count(data.n_incomplete, 'row')} with under "
        f"{100 * options.min_present:g}% of the variables present.": data.n_incomplete,
        f"We left {count(len(data.extreme), 'row')} out of the fit, and then assigned each to the "
        f"nearest cluster, for a value more than {data.extreme_limit:.3g} times a trimmed range "
        "outside that range, or negative on a log scale.": len(data.extreme),
        f"The variables were {scaling}.": not is_gower,
        "We used K-means with k-means++ initialisation, Lloyd's algorithm and local "
        "search.": is_kmeans,
        f"We used K-medoids on {'Gower' if is_gower else 'Manhattan'} distance, with PAM swaps and "
        "local search.": not is_kmeans,
        f"For {count(data.n_partial, 'incomplete row')}, missing values were copied from the "
        "nearest row to choose K, and from the row's own centre in the final fit.": data.n_partial,
    }
    return [sentence for sentence, applies in steps.items() if applies]


def _choice(choice: KChoice, is_given: bool) -> list[str]:
    k, ks = choice.k, choice.table.index.tolist()
    tried = f"{ks[0]} to {ks[-1]}" if len(ks) == ks[-1] - ks[0] + 1 else _all(list(map(str, ks)))
    chosen = f"Among K = {tried}, K = {k} was chosen by this rule. {RULE}"
    sample = f"K was judged on a random sample of {len(choice.rows):,} rows, whose clusters then "
    return [
        f"The number of clusters was set to K = {k}." if is_given or len(ks) == 1 else chosen,
        f"The mean silhouette width was {choice.table['silhouette'][k]:z.2f}.",
        *[f"{sample}started the fit to all rows."] * (len(choice.rows) < choice.n_rows),
    ]
