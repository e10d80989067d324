"""Each cluster's colour and shape, in the light theme and the dark."""

import numpy as np

# Okabe and Ito's colour-blind-safe hues that show on both white and black, then three more.
PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#8f6bd6", "#999933", "#a8705a"),
)
# Nine colours against eight shapes: no pair repeats before the 73rd cluster.
COLORS = PALETTE * 8
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*") * 9
_BRIGHTNESS = 1.15


def _in_dark_theme(selector: str, style: str) -> str:
    """CSS that holds in the dark theme of the site, JupyterLab, VS Code or the browser."""
    dark = "[data-theme=dark],[data-jp-theme-light=false],.vscode-dark"
    return (
        f"@media screen{{:is({dark}) {selector}{{{style}}}}}"
        f"@media screen and (prefers-color-scheme:dark){{[data-theme=auto] {selector}{{{style}}}}}"
    )


# A plot's white page would glare in a dark theme. Photographs keep their colours.
DARK_PLOTS = _in_dark_theme(
    ".cl-plot",
    f"filter:invert(1) hue-rotate(180deg) brightness({_BRIGHTNESS});mix-blend-mode:screen",
)


def _as_in_dark_plot(color: str) -> str:
    """What the filter above makes of a colour: it keeps the hue, and mirrors the luminance."""
    rgb = np.array(list(bytes.fromhex(color[1:])))
    mirrored = rgb + 255 - 2 * rgb @ [0.213, 0.715, 0.072]
    return "#" + np.clip(_BRIGHTNESS * mirrored, 0, 255).round().astype(np.uint8).tobytes().hex()


def color_variables() -> str:
    """CSS that gives players the colours that plots have, in either theme."""
    light, dark = (
        "".join(f"--cl-{k}:{color};" for k, color in enumerate(colors))
        for colors in (PALETTE, map(_as_in_dark_plot, PALETTE))
    )
    return f".cl-root{{{light}}}" + _in_dark_theme(".cl-root", dark)
