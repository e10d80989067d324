// The map of starts, beside the run from the chosen spot.
// Light to dark as the optimum worsens, so the order survives colour blindness.
const MAP_COLORS = ["#f6e8a6", "#9bd3b0", "#58a6c4", "#6470b4", "#70407f", "#9aa0a6"];

function build(root, { map, views, request, function: name }) {
  const [player, live, hint] = [new Player().load(views[0].scenes), new Live(root, name), div("hint")];
  const colors = readLetters(map.colors);
  const middle = (cell) => [cell % map.columns, Math.floor(cell / map.columns)].map((i) => (i + 0.5) * map.cell);
  const cellAt = ([x, y]) => Math.floor(x / map.cell) + map.columns * Math.floor(Math.min(y, map.height - 1) / map.cell);
  const spots = map.recorded.map(middle);
  const [points, fixed] = [pairs(map.points), pairs(map.fixed)];
  const squares = map.legend.map((_, rank) => {
    const cells = colors.map((each, cell) => (each === rank ? `M${middle(cell).map((v) => v - map.cell / 2)}h${map.cell}v${map.cell}h${-map.cell}z` : ""));
    return h("path", { d: cells.join(""), fill: MAP_COLORS[rank], "shape-rendering": "crispEdges" });
  });
  // The marker, the run and the legend are always those of `played`. A ring marks a start whose run is on its way.
  let [played, wanted] = [map.recorded[0], map.recorded[0]];
  const draw = () => {
    const dots = (places, r) => places.map((at) => marker(at, r * svg.unit)).join("");
    svg.replaceChildren(...squares, path("data", dots(points, 1.4)), path("spots", live.available ? "" : dots(spots, 2.5)),
      ...[...fixed, middle(played)].flatMap((at, k) => ["halo", "center"].map((part) => path(part, marker(at, 8 * svg.unit, k), k))),
      path("chosen", dots([middle(wanted)], 16)));
    legend.press(colors[played]);
    player.node.classList.toggle("cl-stale", played !== wanted);
  };
  const play = (view, cell) => {
    played = cell;
    player.load(view.scenes, calm() ? Infinity : 0).run(!calm());
    draw();
  };
  const playRecorded = (index) => {
    live.cancel();
    play(views[index], (wanted = map.recorded[index]));
  };
  // A square has the colour of the run from its middle, so that is the run to play.
  const choose = (at, byKey) => {
    const cell = cellAt(at);
    // Without Python a recorded start stands in: after a click, one that ends alike.
    if (!live.available) return playRecorded(nearest(spots.map((spot) => (byKey || colors[cellAt(spot)] === colors[cell]) && spot), at));
    wanted = cell;
    live.ask({ ...request, pixels: middle(cell) }, (view) => play(view, cell), (message) => {
      [live.alert.textContent, wanted] = [message, played];
      draw();
    });
    draw();
  };
  const svg = canvas({ class: "cl-stage cl-map", viewBox: `0 0 ${WIDTH} ${map.height}`, tabindex: 0, role: "application", "aria-label": `Map of starts. Arrow keys move the start. ${map.legend.join("; ")}.` }, draw);
  svg.addEventListener("click", (event) => choose(pointer(svg, event)));
  svg.addEventListener("keydown", (event) => {
    const to = nudged(svg, middle(wanted), event, live.available ? map.cell : map.spacing * map.cell);
    if (to) choose(to, true);
  });
  const swatches = map.legend.map((text, rank) => [h("i", { style: `background:${MAP_COLORS[rank]}` }), text]);
  const legend = choices(swatches, 0, (rank) => playRecorded(map.recorded.findIndex((cell) => colors[cell] === rank)));
  live.watch((available, why) => {
    hint.textContent = available ? "Click any square of the map, or use the arrow keys, to play the run from there." : `A click plays the nearest recorded start, marked by a dot. ${why}`;
    wanted = played;
    draw();
  });
  const board = div("board", div("title", "Where the last centre starts"), live.progress, svg, div("control cl-legend", legend));
  mount(root, div("body", board, div("view", player.node)), live.node, hint);
}
