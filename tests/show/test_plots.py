import matplotlib.pyplot as plt
from bs4 import BeautifulSoup

import clusterlab as cl
from clusterlab.show import pictures


def test_a_figure_is_closed_and_its_alt_stays_text():
    fig = cl.show.clusters([[0, 0], [1, 1]]).figure
    html = cl.show.figure(fig, alt='"><b>')._repr_mimebundle_()["text/html"]
    assert BeautifulSoup(html, "html.parser").img["alt"] == '"><b>'
    assert not plt.fignum_exists(fig.number)


def test_clusters_have_their_own_looks_and_equal_axes():
    assert len(set(zip(cl.show.COLORS, cl.show.MARKERS, strict=True))) >= 64
    points, species = cl.datasets.iris()
    _, axes = cl.show.panels(2, sharex=True, sharey=True)
    ax = cl.show.clusters(points, species, ax=axes[0])
    ax.figure.canvas.draw()
    assert [len(group.get_offsets()) for group in ax.collections] == [50, 50, 50]
    assert ax.get_aspect() == 1 and ax.get_xlabel().startswith("PCA 1 (92%")
    plt.close(ax.figure)


def test_the_copy_for_phones_stacks_the_panels_and_leaves_the_figure_as_it_was():
    fig, axes = cl.show.panels(2)
    assert "<source" in cl.show.figure(fig, alt="").html()
    first, second = (ax.get_subplotspec() for ax in pictures._for_a_phone(fig).axes)
    assert first.is_first_row() and second.is_last_row() and first.colspan == second.colspan
    assert fig.get_figwidth() == 8 and axes[1].get_subplotspec().is_first_row()


def test_a_figure_that_cannot_be_copied_keeps_its_wide_layout_alone():
    fig, axes = cl.show.panels(2)
    axes[0].bar(["a", "b"], [1, 2])
    axes[0].rows = (row for row in range(2))
    html = cl.show.figure(fig, alt="").html()
    assert "<img" in html and "<source" not in html
