// On the landing page, how many problems the reader has solved at each level of each topic.

(() => {
  function solved({ page, topic }) {
    try {
      return JSON.parse(clusterlabWork.of(page).load(`practice:${topic}`)).solved.map(Number);
    } catch {
      return [0, 0, 0];
    }
  }

  function show() {
    for (const card of document.querySelectorAll(".topics a")) {
      const counts = solved(card.dataset);
      card.querySelector(".levels").replaceChildren(...counts.map((count, level) =>
        element("span", { className: count ? "solved" : "" }, `Level ${level + 1}: ${count ? `${count} solved` : "none yet"}`)));
    }
  }

  // Back restores a page as it was left, and says so only by pageshow.
  for (const event of ["clusterlab-work", "storage", "pageshow"]) addEventListener(event, show);
  show();
})();
