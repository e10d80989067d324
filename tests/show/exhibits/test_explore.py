import clusterlab as cl


def test_it_opens_on_the_defaults_and_keeps_what_its_cell_computed():
    data = [[0, 0]]

    def plot(k=3):
        return cl.show.clusters(data, title=f"{len(data)} of {k}")

    explorer = cl.show.explore(plot, k=[2, 3, 4])
    data.append([1, 1])
    recorded = explorer.recorded()
    assert recorded["controls"][0]["at"] == 1 and "1 of 3" in repr(explorer)
    assert 'alt="Plot for K = 4; 1 of 4"' in recorded["views"][2]["html"]
