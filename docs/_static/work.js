// The reader's code, answers, drawings and progress: text under a key, kept in this browser for each page.

window.clusterlabWork = (() => {
  const script = document.currentScript;
  // Other sites may share this origin. A page is named by its source, as "notebooks/03_sse.ipynb".
  const site = `clusterlab:${new URL("../_sources/", script.src).pathname}`;
  const refused = new Map(); // What the browser would not keep can still be downloaded.

  function stored() {
    try {
      return Object.keys(localStorage);
    } catch {
      return [];
    }
  }

  function of(page) {
    const prefix = `${site}${page}:`;
    return {
      load(key) {
        if (refused.has(prefix + key)) return refused.get(prefix + key);
        try {
          return localStorage.getItem(prefix + key);
        } catch {
          return null;
        }
      },
      // Says whether the browser allowed it. A value of null forgets the work.
      save(key, value) {
        try {
          if (value === null) localStorage.removeItem(prefix + key);
          else localStorage.setItem(prefix + key, value);
          refused.delete(prefix + key);
          return true;
        } catch {
          refused.set(prefix + key, value);
          return false;
        } finally {
          dispatchEvent(new Event("clusterlab-work"));
        }
      },
      // Without this, a second tab would overwrite the work with its older copy.
      onChangeElsewhere(key, listener) {
        addEventListener("storage", (event) => event.key === prefix + key && listener(event.newValue));
      },
    };
  }

  // Every piece of work on the site, as { page, key, value }.
  function all() {
    return [...new Set([...stored(), ...refused.keys()])].filter((name) => name.startsWith(site)).sort().map((name) => {
      const [page, ...parts] = name.slice(site.length).split(":");
      const key = parts.join(":");
      return { page, key, value: of(page).load(key) };
    }).filter(({ value }) => value !== null);
  }

  const { page } = script.dataset;
  return { ...of(page), page, of, all };
})();
