// What the reader points at: the playground's handles, the map of starts and the table of swaps.
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
// Light to dark as the optimum worsens, so the order survives colour blindness.
const MAP_COLORS = ["#f6e8a6", "#9bd3b0", "#58a6c4", "#6470b4", "#70407f", "#9aa0a6"];

function inside({ viewBox }, [x, y]) {
  return [clamp(x, 0, WIDTH), clamp(y, 0, viewBox.baseVal.height)];
}

function pointer(svg, { clientX, clientY }) {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
  return inside(svg, [x, y]);
}

function nearest(places, to) {
  const gaps = places.map((place) => (place ? gap(place, to) : Infinity));
  return gaps.indexOf(Math.min(...gaps));
}

function playground(first, { player, send }) {
  const { stage } = player.lanes[0];
  const { svg } = stage;
  let starts = pairs(first.starts);
  let [tool, held] = [0, null];
  const handles = starts.map((_, index) =>
    h("circle", { class: "cl-handle", style: color(index), tabindex: 0, role: "button", "aria-label": `Start ${index + 1}. Arrow keys move it; Enter adds or removes points under it.`, onkeydown: (event) => key(event, index) }));
  const place = () => handles.forEach((handle, i) => {
    handle.setAttribute("cx", starts[i][0]);
    handle.setAttribute("cy", starts[i][1]);
  });
  const edit = ({ action, index }, at) => {
    if (action === "start") starts[index] = at;
    place();
    send({ action, index, at, reach: 14 * svg.unit });
  };
  const key = (event, index) => {
    const arrow = ARROWS[event.key];
    if (arrow) edit({ action: "start", index }, inside(svg, starts[index].map((v, i) => v + 20 * arrow[i])));
    else if (event.key === "Enter") edit({ action: tool === 2 ? "remove" : "add" }, starts[index]);
    else return;
    send({ action: "release" });
    event.preventDefault();
    event.stopPropagation();
  };
  const grab = (at) => {
    if (tool) return { action: tool === 1 ? "add" : "remove" };
    for (const [action, places] of [["start", starts], ["point", stage.scene.points]]) {
      const index = nearest(places, at);
      if (gap(places[index], at) < 20 * svg.unit) return { action, index };
    }
    return null;
  };
  svg.onpointerdown = (event) => {
    const at = pointer(svg, event);
    held = grab(at);
    if (!held) return;
    svg.setPointerCapture(event.pointerId);
    held.at = at;
    if (tool) edit(held, at);
  };
  svg.onpointermove = (event) => {
    const at = pointer(svg, event);
    if (!held || (held.action === "add" && gap(at, held.at) < 10 * svg.unit)) return;
    edit(held, (held.at = at));
  };
  svg.onpointerup = svg.onpointercancel = () => {
    if (held) send({ action: "release" });
    held = null;
  };
  svg.setAttribute("role", "group");
  svg.classList.add("cl-editable");
  svg.append(...handles);
  place();
  const tools = control({ label: "tool", texts: ["Move", "Add points", "Remove points"], at: 0 }, (at) => (tool = at));
  return {
    node: div("controls", tools, button("reset", "Reset", () => send({ action: "reset" }), "Reset")),
    hint: "The dashed rings are the starts. Drag one, or any point, and the run is made again.",
    update(next) {
      // While edits are on their way, the kernel's starts are older than ours.
      if (!held && svg.closest(".cl-root").ariaBusy !== "true") starts = pairs(next.starts);
      place();
    },
  };
}

function startMap({ map, views }, { player, show, send }) {
  const colors = readLetters(map.colors);
  const middle = (cell) => [cell % map.columns, Math.floor(cell / map.columns)].map((i) => (i + 0.5) * map.cell);
  const cellAt = ([x, y]) => Math.floor(x / map.cell) + map.columns * Math.floor(Math.min(y, map.height - 1) / map.cell);
  const spots = map.recorded.map(middle);
  const [points, fixed] = [pairs(map.points), pairs(map.fixed)];
  const squares = map.legend.map((_, rank) => {
    const cells = colors.map((each, cell) => (each === rank ? `M${middle(cell).map((v) => v - map.cell / 2)}h${map.cell}v${map.cell}h${-map.cell}z` : ""));
    return h("path", { d: cells.join(""), fill: MAP_COLORS[rank], "shape-rendering": "crispEdges" });
  });
  let chosen = spots[map.first];
  const draw = () => {
    const dots = (places, r) => places.map((at) => marker(at, r * svg.unit)).join("");
    legend.press(colors[cellAt(chosen)]);
    svg.replaceChildren(...squares, path("data", dots(points, 1.4)), path("spots", send ? "" : dots(spots, 2.5)),
      ...[...fixed, chosen].flatMap((at, k) => ["halo", "center"].map((name) => path(name, marker(at, 8 * svg.unit, k), k))),
      path("chosen", dots([chosen], 16)));
  };
  const replay = () => calm() || (player.seek(0), player.run(true));
  const choose = (at, exactly) => {
    if (send) send((chosen = at));
    else {
      // A recorded start that ends as the clicked one does, so the run matches the colour.
      const alike = spots.map((spot) => (exactly || colors[cellAt(spot)] === colors[cellAt(at)]) && spot);
      const index = nearest(alike, at);
      chosen = spots[index];
      show(views[index], calm() ? Infinity : 0);
      replay();
    }
    draw();
  };
  const svg = canvas({ class: "cl-stage cl-map", viewBox: `0 0 ${WIDTH} ${map.height}`, tabindex: 0, role: "application", "aria-label": `Map of starts. Arrow keys move the start. ${map.legend.join("; ")}.` }, draw);
  svg.onclick = (event) => choose(pointer(svg, event));
  svg.onkeydown = (event) => {
    const arrow = ARROWS[event.key];
    if (!arrow) return;
    event.preventDefault();
    choose(inside(svg, chosen.map((v, i) => v + arrow[i] * (send ? map.cell : gap(spots[0], spots[1])))), true);
  };
  const swatches = map.legend.map((text, rank) => [h("i", { style: `background:${MAP_COLORS[rank]}` }), text]);
  const legend = choices(swatches, 0, (rank) => choose(spots.find((spot) => colors[cellAt(spot)] === rank)));
  draw();
  return {
    node: div("board", div("title", "Where the last centre starts"), svg, div("control cl-legend", legend)),
    update: replay,
  };
}

function swapTable({ swaps: { medoids, candidates, prices }, views }, { player, show }) {
  const name = (i) => `${candidates[i % candidates.length]} in place of ${medoids[Math.floor(i / candidates.length)]}`;
  const reveal = (i) => {
    cells[i].textContent = prices[i];
    cells[i].ariaLabel = `${name(i)}: S = ${prices[i]}`;
    cells[i].classList.toggle("cl-gain", prices[i].startsWith("−"));
  };
  const cells = choices(prices.map(() => "?"), -1, (i) => {
    reveal(i);
    show(views[i + 1], 1);
    player.seek(2);
  });
  cells.forEach((cell, i) => (cell.ariaLabel = name(i)));
  const rows = medoids.flatMap((medoid, k) => [h("b", {}, medoid), ...cells.slice(k * candidates.length, (k + 1) * candidates.length)]);
  const table = div("control cl-swaps", div("label", "out \\ in"), candidates.map((text) => h("b", {}, text)), rows);
  table.style.setProperty("--columns", candidates.length);
  const all = button("reveal", "Show every S", () => cells.forEach((_, i) => reveal(i)), "Show every S");
  return { node: div("board", div("controls", div("title", "Pick a swap: which medoid goes out, and which point comes in?"), all), table) };
}
