"""Problems to do by hand. A topic, a level and a seed give the same one on every machine."""

from contextlib import suppress
from functools import lru_cache
from random import Random

from clusterlab.practice.kmeans import kmeans_problem, sse_problem
from clusterlab.practice.kmedoids import kmedoids_problem
from clusterlab.practice.problem import Problem, Question
from clusterlab.practice.restarts import q_problem
from clusterlab.practice.suitable import UnsuitableError, require_distinct_mistakes

TOPICS = dict(kmeans=kmeans_problem, sse=sse_problem, kmedoids=kmedoids_problem, q=q_problem)


@lru_cache(maxsize=16)
def deal(topic: str, level: int, seed: int) -> Problem:
    """Draw problems until one has no tie, needs no calculator and tells the mistakes apart."""
    rng = Random(f"{topic} {level} {seed}")
    while True:
        with suppress(UnsuitableError):
            problem = TOPICS[topic](rng, level)
            require_distinct_mistakes(problem)
            last = Question("end", problem.end, problem.moral, "", [], [], [], [problem.moral])
            return problem._replace(questions=problem.questions | {"The end": last})
