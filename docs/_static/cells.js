// Turns the lesson's editable cells into editors, whose code runs in page_kernel.py.

(() => {
  const work = clusterlabWork;
  const { cells } = JSON.parse(document.getElementById("lesson").textContent);
  const editable = cells.filter((cell) => cell.editable);
  // A worker apart from the exhibits', so that stopping a loop leaves their state alone.
  const python = new PagePython();
  const refreshers = [];
  const isChanged = ({ code, source }) => code !== source;
  const outputArea = () => element("div", { className: "cell_output" });
  // A long block scrolls, which takes the focus to do by keyboard.
  const block = (text, className) => element("pre", { className, tabIndex: 0 }, text);

  // The code behind a result: its cell's, and that of the earlier cells that it `uses`.
  const basis = (cell, uses, codeOf) => [cell, ...cells.filter(({ name }) => uses.includes(name))].map((each) => [each, codeOf(each)]);
  const outdatedBy = ({ basis }) => basis.find(([cell, code]) => cell.code !== code)?.[0];

  function recordingOf(cell) {
    const node = cell.node.querySelector(".cell_output") ?? outputArea();
    return { node, basis: basis(cell, cell.uses, ({ source }) => source) };
  }

  // Shows what a run gave, and sums it up: screen readers announce the status, but not the output.
  function show(node, { outputs, error, notes }) {
    for (const { html, text, passed } of outputs) {
      // Unlike innerHTML, a fragment runs the scripts that bring a player to life.
      node.append(html ? document.createRange().createContextualFragment(html) : block(text, passed ? "passed" : ""));
    }
    if (error) node.append(block(error, "failed"));
    const verdicts = outputs.filter((output) => "passed" in output);
    if (!error && verdicts.length && verdicts.every(({ passed }) => passed)) return "Finished: passed.";
    node.append(...notes.map((note) => block(note, "note")));
    return error ? "Finished with an error." : verdicts.length ? "Finished: not passed." : "Finished.";
  }

  function stop(cell) {
    if (python.status !== "ready") return python.stop("Stopped.");
    const suspects = cells.slice(0, cells.indexOf(cell)).filter(isChanged).map(({ name }) => name);
    python.stop(`Stopped. If it seemed stuck, look for a loop that never ends${suspects.length ? `, here or in ${suspects.join(", ")}` : ""}.`);
    python.load(); // ready again by the time that the loop is mended
  }

  function mount(cell) {
    const recording = recordingOf(cell);
    let result = recording, running = false, saved = true, discarded = null;
    const status = element("span", { className: "status", role: "status" });
    // The second click of a double click must neither run again, nor land on Stop or Undo.
    const once = (action) => ({ detail }) => detail < 2 && action();
    const runButton = button("Run", once(run), "button primary");
    const stopButton = Object.assign(button("Stop", once(() => stop(cell))), { hidden: true });
    const resetButton = button("Reset", once(reset));
    const keys = element("span", { className: "keys", id: `editor-keys-${cell.position}` }, "Shift+Enter runs. Esc, then Tab, leaves the editor.");
    const parent = element("div", { className: "editor" });
    const extra = cell.exercise ? button("Download notebook", clusterlabNotebook.request) : element("span", { className: "name" }, cell.name);
    // Stop comes last, so that no other button slides under a click that was meant for it.
    cell.node.querySelector(".cell_input").replaceWith(parent, element("div", { className: "actions" },
      runButton, resetButton, extra, stopButton, status, keys));
    if (!recording.node.isConnected) cell.node.append(recording.node);

    const editor = clusterlabEditor.create({
      parent, source: cell.code, label: `${cell.name}: Python code`, describedBy: keys.id, onRun: run,
      onChange() {
        cell.code = editor.source;
        saved = work.save(cell.key, isChanged(cell) ? cell.code : null);
        offerUndo(null);
        for (const refresh of refreshers) refresh();
        if (python.status === "idle" && parent.matches(":focus-within")) python.load();
      },
    });
    work.onChangeElsewhere(cell.key, (code) => {
      if (!parent.matches(":focus-within") || !document.hasFocus()) editor.source = code ?? cell.source;
    });
    refreshers.push(refresh);
    refresh();

    function refresh() {
      if (running) return;
      const cause = outdatedBy(result);
      result.node.classList.toggle("outdated", Boolean(cause));
      // What an exercise says before it is begun is no use afterwards.
      result.node.hidden = Boolean(cause) && cell.exercise && result === recording;
      const text = !saved ? "This browser is not saving your work. Download it to keep it."
        : cause ? `${cause === cell ? "The code" : cause.name} has changed. Run to see the result.`
          : (result.summary ?? "");
      if (status.textContent !== text) status.textContent = text;
    }

    function display(next) {
      result.node.replaceWith(next.node);
      result = next;
    }

    function offerUndo(code) {
      discarded = code;
      resetButton.textContent = code === null ? "Reset" : "Undo reset";
    }

    function reset() {
      const [before, undoing] = [cell.code, discarded !== null];
      editor.source = discarded ?? cell.source;
      if (!undoing && before !== cell.source) offerUndo(before);
      if (!running) display(recording);
      refresh();
    }

    function setRunning(now) {
      const hadFocus = [runButton, stopButton].includes(document.activeElement);
      running = runButton.ariaDisabled = now;
      stopButton.hidden = !now;
      if (hadFocus) runButton.focus({ preventScroll: true });
    }

    async function run() {
      if (running) return;
      setRunning(true);
      const sources = new Map(cells.slice(0, cells.indexOf(cell) + 1).map((each) => [each, each.code]));
      const [node, printed] = [outputArea(), block("", "printed")];
      node.append(printed);
      // The page must not jump while the new result is on its way.
      node.style.minHeight = `${result.node.offsetHeight}px`;
      display({ node });
      const unsubscribe = python.subscribe(({ message }) => (status.textContent = message || "Running…"));
      let uses = [];
      try {
        const request = [...sources].map(([{ name }, source]) => ({ name, source }));
        const answer = await python.call("tools.site.page_kernel:run_cell", request, (text) => printed.append(text));
        result.summary = show(node, answer);
        uses = answer.uses;
      } catch (error) {
        node.append(block(error.message, "failed"));
        result.summary = "Did not finish.";
      }
      result.basis = basis(cell, uses, (each) => sources.get(each));
      node.style.minHeight = "";
      unsubscribe();
      setRunning(false);
      refresh();
    }
  }

  function explain(reason) {
    for (const cell of editable) {
      const recording = recordingOf(cell);
      const outdated = outdatedBy(recording);
      // An exercise's text output only says "Not written yet".
      if (cell.exercise && (outdated || !recording.node.querySelector(".cl-root"))) recording.node.remove();
      else if (outdated) recording.node.classList.add("outdated");
      if (cell.exercise || outdated) cell.node.append(element("p", { className: "status" }, reason));
    }
  }

  const nodes = document.querySelectorAll("article div.cell");
  for (const cell of cells) cell.code = (cell.editable ? work.load(cell.key) : null) ?? cell.source;
  for (const cell of editable) {
    cell.node = nodes[cell.position - 1];
    cell.node.dataset.work = cell.key;
    // The reader's code shows from the start, and stays if the editor never comes.
    if (isChanged(cell)) cell.node.querySelector(".cell_input pre").textContent = cell.code;
    clusterlabNotebook.add((notebookCells) => isChanged(cell)
      && Object.assign(notebookCells[cell.index], { source: cell.code, outputs: [], execution_count: null }));
  }

  if (PagePython.obstacle) explain(PagePython.obstacle);
  else if (editable.length) {
    document.head.append(element("script", {
      src: new URL("python/editor.js", PagePython.workerUrl),
      onload: () => editable.forEach(mount),
      onerror: () => explain("The editor could not be loaded. Check your connection and reload the page."),
    }));
  }
})();
