// The playground holds the points, the starts and the settings. Python makes every run of them.
const TOOLS = {
  Move: "Drag a start (a dashed ring), a centre or a point, and the run is made again.",
  Brush: "Click to add one point, or drag to spray many.",
  Erase: "Click or drag to remove points.",
};
const OWN = "your own";
const MOST_CLUSTERS = 8;
// In screen pixels: how far the pointer reaches, and how far it travels between two sprays.
const [REACH, SPRAY_EVERY] = [18, 7];
const KEY_STEP = 20;

function build(root, { state: given, choices: settings, answers, goal, key, shapes, mostPoints, function: name }) {
  const [live, kept] = [new Live(root, name), storage(key)];
  // Python fills in a null `X` or `starts`. `placed` says that the starts are the reader's own.
  let state = { ...given };
  const isGiven = () => state.X === given.X && !state.placed && state.k === given.k && state.seed === given.seed;
  const recorded = () => isGiven() && answers[Object.keys(settings).map((key) => state[key]).join(" ")];
  let drawings = {}; // The reader's points on the other choices of data.
  // Python's newest reply, and the state that it answers.
  let [reply, answered] = [recorded(), state];
  let [tool, held, settling, isKept, pointsOnShow] = ["Move", null, null, true, new Set(given.X)];
  const player = new Player().load(reply.view.scenes);
  const { stage } = player.lanes[0];
  const { svg } = stage;

  const corner = () => [state.window[0][0], state.window[1][1]];
  const unit = () => (state.window[1][0] - state.window[0][0]) / WIDTH;
  const toData = ([x, y]) => [corner()[0] + x * unit(), corner()[1] - y * unit()];
  const toPicture = ([x, y]) => [(x - corner()[0]) / unit(), (corner()[1] - y) / unit()];

  // The reply is kept too, so that the drawing shows where there is no Python.
  function keep() {
    const untouched = isGiven() && !Object.keys(drawings).length && !own.get();
    isKept = kept.save(untouched ? null : { state, drawings, numbers: own.get(), reply, isAnswered: state === answered }) || untouched;
  }

  function restore() {
    const work = kept.load() ?? { state: { ...given }, drawings: {}, reply: Object.values(answers)[0], isAnswered: true };
    live.cancel();
    ({ state, drawings } = work);
    own.set(work.numbers);
    show(work.isAnswered ? state : { ...state, X: [] }, { ...work.reply, drawn: work.isAnswered ? work.reply.drawn : {} });
  }

  // Shows the answer to `asked`, which may be older than the state: it is still the newest there is.
  function show(asked, answer, step) {
    if (state === asked) Object.assign(state, { ...answer.drawn, X: state.X ?? answer.drawn.X });
    [reply, answered, pointsOnShow] = [answer, asked, new Set(asked.X ?? answer.drawn.X)];
    player.load(reply.view.scenes, step);
    draw();
  }

  function change(changes) {
    clearTimeout(settling);
    const asked = (state = { ...state, ...changes });
    if (recorded()) {
      live.cancel();
      show(asked, recorded());
      // A kernel keeps the run on show as the playground's `trace`.
      if (root.dataset.kernel && live.available) live.ask(asked, () => {});
    } else {
      live.ask({ ...asked, preview: true }, (answer) => {
        show(asked, answer);
        if (state === asked && !held) keep(), settle();
      });
    }
    if (!held) keep();
    draw();
  }

  // A preview has regions in its last frame only. The others follow once the reader pauses.
  function settle() {
    clearTimeout(settling);
    const asked = state;
    settling = setTimeout(() => held || live.ask(asked, (answer) => {
      if (state !== asked) return;
      const { playing, step, last } = player;
      show(asked, answer, step < last ? step : Infinity);
      keep();
      if (playing) player.run(true);
    }), 400);
  }

  const redrawStarts = (changes) => change({ starts: null, placed: false, ...changes });

  // Leaving a choice of data puts its points aside, to come back to.
  function switchData(data, points = drawings[data]) {
    const { X, k, window } = state;
    if (X?.length && X !== given.X && data !== state.data) drawings[state.data] = { X, k, window };
    if (data === state.data && !points) return change({});
    delete drawings[data];
    if (data === "blank") tool = "Brush";
    const fresh = data in shapes ? null : data === "given" ? given.X : [];
    redrawStarts({ data, X: fresh, k: shapes[data] ?? given.k, window: given.window, ...points });
  }

  const moved = (places, index, at) => places.map((place, i) => (i === index ? toData(at) : place));
  const moveStart = (index, at, starts = state.starts) => change({ starts: moved(starts, index, at), placed: true });

  // What a press at `at` takes hold of, as the function that drags it.
  function grab(at) {
    if (!state.X) return null;
    const reach = REACH * svg.unit;
    if (tool === "Erase") return (to) => change({ X: state.X.filter((x) => gap(toPicture(x), to) > reach) });
    if (tool === "Brush") return brush(reach);
    const { centers } = stage.scene.frames[stage.shown[0]];
    const [starts, points] = [(centers.length && state.starts) || [], state.X].map((places) => places.map(toPicture));
    const large = nearest([...starts, ...(starts.length ? centers : [])], at);
    if (large >= 0 && gap([...starts, ...centers][large], at) < reach) {
      // Dragging a centre makes the centres on show the new starts.
      const from = large < starts.length ? state.starts : centers.map(toData);
      return (to) => moveStart(large % starts.length, to, from);
    }
    const index = nearest(points, at);
    return index >= 0 && gap(points[index], at) < reach ? (to) => change({ X: moved(state.X, index, to) }) : null;
  }

  function brush(reach) {
    let last = null;
    return (to) => {
      if (last && gap(last, to) < SPRAY_EVERY * svg.unit) return;
      const near = () => inside(svg, polar(to, 2 * Math.PI * Math.random(), reach * Math.sqrt(Math.random())));
      const X = [...state.X, ...(last ? [near(), near(), near()] : [to]).map(toData)].slice(0, mostPoints);
      last = to;
      if (X.length > state.X.length) change({ X });
    };
  }

  function press(at) {
    held = live.available && grab(at);
    if (held && tool !== "Move") held(at);
    return held;
  }

  function release() {
    if (!held) return;
    held = null;
    // Starts that were drawn from the first few points of a drawing would say nothing about it.
    if (tool === "Brush" && state.data === "blank" && !state.placed) redrawStarts();
    else if (!recorded()) keep(), settle();
    draw();
  }

  svg.addEventListener("pointerdown", (event) => event.button || (press(pointer(svg, event)) && svg.setPointerCapture(event.pointerId)));
  svg.addEventListener("pointermove", (event) => held && svg.hasPointerCapture(event.pointerId) && held(pointer(svg, event)));
  svg.addEventListener("lostpointercapture", release);
  // A finger that holds nothing scrolls the page.
  svg.addEventListener("touchstart", (event) => held && event.preventDefault(), { passive: false });

  // The keyboard's pointer: Enter presses and releases, and the arrows move it.
  let cursorAt = [WIDTH / 2, stage.scene.height / 2];
  const cursor = h("circle", {
    class: "cl-cursor", tabindex: 0, role: "button", onblur: release,
    "aria-label": "Pointer. Arrow keys move it; Enter presses it, and Enter again releases it.",
    onkeydown(event) {
      const to = nudged(svg, cursorAt, event, KEY_STEP);
      if (to) (cursorAt = to), held && held(to);
      else if (event.key === "Enter" && !modified(event)) held ? release() : press(cursorAt);
      else return;
      event.stopPropagation();
      draw();
    },
  });
  const handles = Array.from({ length: Math.max(MOST_CLUSTERS, given.k) }, (_, index) => h("circle", {
    class: "cl-handle", style: color(index), tabindex: 0, role: "button", "aria-label": `Start ${index + 1}. Arrow keys move it.`,
    onkeydown(event) {
      const to = state.starts && nudged(svg, toPicture(state.starts[index]), event, KEY_STEP);
      if (to) event.stopPropagation(), moveStart(index, to);
    },
  }));
  const [handleLayer, pending] = [h("g"), path("points", "")];
  const overlay = h("g", {}, pending, handleLayer, cursor);
  svg.append(overlay);
  svg.setAttribute("role", "group");

  const pick = (label, texts, onpick) => Object.assign(control({ label, texts, at: 0 }, (at) => onpick(texts[at])), { texts });
  const pickers = {
    data: pick("data", ["given", ...Object.keys(shapes), "blank", OWN], switchData),
    method: pick("method", settings.method, (method) => change({ method })),
    metric: pick("metric", settings.metric, (metric) => change({ metric })),
    start: pick("start", settings.start, (start) => redrawStarts({ start })),
  };
  const clusters = control({ label: "K", texts: handles.map((_, i) => i + 1), at: given.k - 1, slider: true }, (at) => redrawStarts({ k: at + 1 }));
  const tools = pick("tool", Object.keys(TOOLS), (chosen) => ((tool = chosen), draw()));
  const again = button("again", "Draw again", () => redrawStarts({ seed: state.seed + 1 }), "Draw again");
  const own = ownNumbers(live.python, (X, window) => switchData(OWN, { X, window, k: state.k, start: "k-means++" }), keep);
  const reset = button("reset", "Reset", () => {
    [tool, drawings] = ["Move", {}];
    own.set(null);
    change({ ...given, placed: false });
  }, "Reset");
  const [hint, warning, verdict] = [div("hint"), h("div", { class: "cl-error", role: "status" }), h("div", { role: "status" })];
  let whyNotLive = "";

  // A verdict is only ever shown with the points and the starts that earned it.
  function drawVerdict() {
    const { met, why } = (state === answered && reply.verdict) || { why: state === answered ? "There are too few points." : "" };
    const text = why ? `${met ? "You broke it." : "Not yet."} ${why}` : "Not checked yet.";
    verdict.className = met ? "cl-verdict cl-agrees" : "cl-verdict";
    if (verdict.textContent !== text) verdict.textContent = text;
  }

  function draw() {
    const place = (node, [x, y]) => (node.setAttribute("cx", x), node.setAttribute("cy", y));
    const waiting = !stage.scene.frames[0].centers.length;
    if (state.starts || waiting) {
      const shown = handles.slice(0, waiting ? 0 : state.starts.length);
      shown.forEach((handle, i) => place(handle, toPicture(state.starts[i])));
      if (handleLayer.childElementCount !== shown.length) handleLayer.replaceChildren(...shown);
    }
    place(cursor, cursorAt);
    cursor.classList.toggle("cl-pressed", !!held);
    // Points that were added or moved show before Python has answered.
    const added = (state.X ?? []).filter((x) => !pointsOnShow.has(x));
    pending.setAttribute("d", added.map((x) => marker(toPicture(x), 2.5 * svg.unit)).join(""));
    for (const [key, picker] of Object.entries(pickers)) picker.set(picker.texts.indexOf(key === "start" && state.placed ? null : state[key]));
    clusters.set(state.k - 1);
    tools.set(tools.texts.indexOf(tool));
    for (const node of [pickers.data, clusters, tools, again]) node.hidden = !live.available;
    for (const node of [pickers.method, pickers.metric, pickers.start]) node.hidden = !live.available && !isGiven();
    reset.hidden = !live.available && isGiven();
    own.hidden = !live.available || state.data !== OWN;
    again.disabled = state.start === "huddled";
    for (const node of [handleLayer, cursor]) node.style.display = live.available ? "" : "none";
    svg.dataset.tool = live.available ? tool : "";
    const full = tool === "Brush" && state.X?.length >= mostPoints;
    warning.textContent = !isKept ? "This browser cannot keep your drawing, so it will be gone when the page closes."
      : full ? `The playground is full: it holds ${mostPoints.toLocaleString("en")} points. Erase some to draw more.` : "";
    hint.textContent = live.available ? `${TOOLS[tool]} By keyboard, Tab to a start or to the pointer and use the arrows; Enter presses and releases the pointer.`
      : `${isGiven() ? "These runs are recorded, so" : "Your drawing is kept in this browser, but for now"} nothing can be dragged or drawn. ${whyNotLive}`;
    if (goal) drawVerdict();
  }

  pickers.start.append(again);
  svg.before(live.progress);
  if (goal) {
    player.track.after(verdict);
    mount(root, div("goal", h("b", {}, "Break it. "), goal), div("controls", tools, reset), player.node, warning, live.node);
  } else {
    mount(root, div("controls", pickers.data, own, clusters, pickers.method, pickers.metric, pickers.start, tools, reset), player.node, warning, live.node);
  }
  restore();
  kept.onChangeElsewhere(() => held || restore());
  live.watch((available, why) => {
    whyNotLive = why;
    held = null;
    // Where controls have just vanished, the reason takes their place.
    if (available) root.append(hint);
    else player.node.before(hint, live.retry);
    // A shape that Python never drew holds nothing of the reader's.
    if (!available && !state.X) switchData("given");
    // A new kernel has not seen the drawing, and its `trace` must be the run on show.
    else if (available && !recorded() && (state !== answered || root.dataset.kernel)) change({});
    else draw();
  });
}
