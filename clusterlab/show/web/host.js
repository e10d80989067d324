// What an output needs of the page that shows it: its own element, and a place for the reader's work.

// Call this while the script is first run. VS Code runs a copy of the script beside the element.
function ownElement(selector) {
  const script = document.currentScript;
  return script.closest(selector) ?? script.parentNode.querySelector(selector);
}

// One JSON value, kept in this browser: with the lesson's other work on the site, or else by itself.
function storage(key) {
  const item = `clusterlab:${key}`;
  const store = () => window.clusterlabWork ?? {
    load: () => localStorage.getItem(item),
    save: (_, text) => (text === null ? localStorage.removeItem(item) : localStorage.setItem(item, text), true),
    onChangeElsewhere: (_, listener) => addEventListener("storage", (event) => event.key === item && listener()),
  };
  const orElse = (fallback, attempt) => {
    try {
      return attempt();
    } catch {
      return fallback;
    }
  };
  return {
    load: () => orElse(null, () => JSON.parse(store().load(key))),
    // Says whether the browser allowed it. A value of null forgets the work.
    save: (value) => orElse(false, () => store().save(key, value === null ? null : JSON.stringify(value))),
    onChangeElsewhere: (listener) => store().onChangeElsewhere(key, listener),
  };
}
