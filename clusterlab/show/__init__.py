"""Players, controls and pictures that work in Jupyter and on a page with no kernel."""

from clusterlab.show.controls import explore
from clusterlab.show.hands_on import playground, start_map, swap_picker
from clusterlab.show.pictures import figure
from clusterlab.show.player import Player, play, race
from clusterlab.show.plots import COLORS, MARKERS, clusters, panels

__all__ = [
    "COLORS",
    "MARKERS",
    "Player",
    "clusters",
    "explore",
    "figure",
    "panels",
    "play",
    "playground",
    "race",
    "start_map",
    "swap_picker",
]
