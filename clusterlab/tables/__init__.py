"""From a table to an explained clustering: read, prepare, choose K, report, save."""

from clusterlab.tables.choice import KChoice
from clusterlab.tables.pipeline import cluster_table
from clusterlab.tables.report import Report
from clusterlab.tables.sweep import choose_k

__all__ = ["KChoice", "Report", "choose_k", "cluster_table"]
