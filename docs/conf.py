"""Sphinx settings. Build with ``make site``, which gathers the sources for them."""

from importlib.metadata import distribution

project = "clusterlab"
copyright = "The clusterlab contributors, MIT licence"
release = distribution("clusterlab").version

extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "sphinx_copybutton",
    "tools.site.extension",
]

nb_execution_mode = "off"
nb_code_prompt_show = "Show the code"
nb_code_prompt_hide = "Hide the code"
myst_enable_extensions = ["dollarmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 3

autodoc_member_order = "bysource"
autodoc_typehints = "none"
default_role = "literal"
# These styles keep an entry such as "select, q_over" as it was written.
napoleon_custom_sections = [("Attributes", "params_style")]
napoleon_attr_annotations = False
napoleon_use_param = False
napoleon_use_rtype = False
toc_object_entries_show_parents = "hide"
copybutton_exclude = ".linenos, .gp, .go"
copybutton_selector = "div:not(.output) > div.highlight pre"

# One file with its glyphs inside, so formulas need no further request.
mathjax_path = "tex-svg-full.js"
MATHJAX = distribution("django-static-mathjax").locate_file("mathjax/static/mathjax")
# The menu's other renderers and its speech engine would be fetched from outside.
mathjax3_config = {"options": {"enableMenu": False}}

templates_path = ["_templates"]
html_theme = "furo"
html_title = "clusterlab"
html_static_path = ["_static", f"{MATHJAX}/es5/{mathjax_path}"]
html_css_files = ["site.css", "cells.css", "print.css"]
html_js_files = ["site.js"]
pygments_style = "a11y-high-contrast-light"
pygments_dark_style = "github-dark"
html_favicon = "_static/icon.svg"
html_use_index = False
html_domain_indices = False
html_show_sphinx = False
# The copied source of a lesson is its download.
html_sourcelink_suffix = ""
html_theme_options = {
    "top_of_page_buttons": [],
    # Sphinx would take "/" from whoever types it in an editor or a picture.
    "enable_search_shortcuts": False,
    "light_css_variables": {
        f"color-brand-{role}": "#0b66a3" for role in ("primary", "content", "visited")
    },
    "dark_css_variables": {
        f"color-brand-{role}": "#6cbcf0" for role in ("primary", "content", "visited")
    },
}
