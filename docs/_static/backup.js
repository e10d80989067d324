// All the reader's work as one file, and that file loaded again.

(() => {
  const work = clusterlabWork;
  const FORMAT = "clusterlab work 1";
  const pieces = ({ length }) => `${length} piece${length === 1 ? "" : "s"} of work`;
  const current = ({ page, key }) => work.of(page).load(key);

  function parse(text) {
    try {
      const { format, pieces } = JSON.parse(text);
      const whole = pieces.every(({ page, key, value }) => [page, key, value].every((part) => typeof part === "string"));
      return format === FORMAT && whole ? pieces : null;
    } catch {
      return null;
    }
  }

  for (const panel of document.querySelectorAll(".backup")) {
    const status = element("div", { className: "status", role: "status" });
    const say = (...parts) => status.replaceChildren(...parts);

    function download() {
      const all = work.all();
      if (!all.length) return say("There is no work in this browser yet.");
      const day = new Date().toISOString().slice(0, 10);
      offerFile(`clusterlab-work-${day}.json`, JSON.stringify({ format: FORMAT, pieces: all }, null, 1), "application/json");
      say(`The file holds ${pieces(all)}.`);
    }

    function store(chosen) {
      const refused = chosen.filter(({ page, key, value }) => !work.of(page).save(key, value));
      if (refused.length) return say(`This browser refused to save ${pieces(refused)}. Keep the file.`);
      // Every editor, question and picture reads its work as the page loads.
      sessionStorage.setItem("clusterlab-loaded", `Loaded ${pieces(chosen)}.`);
      location.reload();
    }

    async function load(file) {
      const loaded = parse(await file.text());
      if (!loaded) return say(`${file.name} is not a whole file from “Download all my work”. Nothing was changed.`);
      const fresh = loaded.filter((piece) => current(piece) === null);
      const differing = loaded.filter((piece) => ![null, piece.value].includes(current(piece)));
      if (!differing.length) return fresh.length ? store(fresh) : say("All the work in that file is here already.");
      say(`The file and this browser have different versions of ${pieces(differing)}. Which do you want?`,
        element("div", { className: "actions" },
          button("Keep this browser’s", () => store(fresh)), button("Use the file’s", () => store([...fresh, ...differing]))));
    }

    const picker = element("input", { type: "file", accept: ".json", hidden: true });
    picker.onchange = () => load(picker.files[0]).finally(() => (picker.value = ""));
    panel.append(element("div", { className: "actions" },
      button("Download all my work", download), button("Load my work", () => picker.click()), picker), status);
    try {
      say(sessionStorage.getItem("clusterlab-loaded") ?? "");
      sessionStorage.removeItem("clusterlab-loaded");
    } catch {
      say("This browser is not saving your work. Download it before you leave the page.");
    }
  }
})();
