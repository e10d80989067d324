// The reader's marks on a practice problem's picture. What is right is for Python to say.
class Board {
  // `form` holds the answer: values, set(blank, value), focus(blank) and the question.
  constructor(stage, form) {
    Object.assign(this, { stage, form, layer: h("g", { class: "cl-answer" }), held: 0, chosen: 0 });
    const { svg } = stage;
    svg.append(this.layer);
    svg.addEventListener("click", (event) => this.tap(pointer(svg, event)));
    svg.addEventListener("pointerdown", (event) => {
      const k = event.target.dataset.center;
      if (k === undefined) return;
      [this.held, this.dragging] = [+k, true];
      this.place(this.pixels(this.spot(+k))); // A centre may already be at its mean.
      svg.setPointerCapture(event.pointerId);
    });
    svg.addEventListener("pointermove", (event) => this.dragging && this.place(pointer(svg, event)));
    // The click that ends a drag is no tap, so the drag outlasts it.
    for (const type of ["pointerup", "pointercancel"]) svg.addEventListener(type, () => setTimeout(() => ((this.dragging = false), this.draw())));
    svg.addEventListener("touchstart", (event) => event.target.dataset.center && event.preventDefault(), { passive: false });
    new ResizeObserver(() => this.draw()).observe(svg);
  }

  load(view) {
    const [[left, bottom], [right, top]] = view.window;
    const scale = WIDTH / (right - left);
    Object.assign(this, { view, kind: view.kind, held: 0, chosen: 0 });
    this.pixels = ([x, y]) => [(x - left) * scale, (top - y) * scale];
    this.position = ([x, y]) => [left + x / scale, top - y / scale];
    this.handles = (this.kind === "update" ? view.centers : []).map((_, k) => this.handle(k));
    this.drawing = h("g");
    this.layer.replaceChildren(this.drawing, ...this.handles);
    this.stage.svg.setAttribute("role", this.handles.length ? "group" : "img");
    this.stage.svg.dataset.asks = this.kind;
    this.draw();
  }

  // Where the reader has put a centre, or else where it was.
  spot(k) {
    const typed = this.form.values.slice(2 * k, 2 * k + 2).map((text) => parseFloat(text.replace(",", ".")));
    return typed.every(isFinite) ? typed : this.view.centers[k];
  }

  handle(k) {
    const onkeydown = (event) => {
      const arrow = !modified(event) && ARROWS[event.key];
      if (event.key === "Enter") this.form.submit();
      if (!arrow) return;
      event.preventDefault();
      event.stopPropagation();
      const [x, y] = this.spot(k);
      this.place(this.pixels([x + arrow[0], y - arrow[1]]));
    };
    const onfocus = () => ((this.held = k), this.draw());
    return h("circle", { class: "cl-grip", "data-center": k, tabindex: 0, role: "button", style: color(k), onkeydown, onfocus });
  }

  place(at) {
    this.position(at).forEach((value, axis) => this.form.set(2 * this.held + axis, `${clamp(Math.round(value), 0, this.view.grid[axis])}`));
  }

  tap(at) {
    if (this.dragging) return;
    const points = this.view.X.map(this.pixels);
    const i = nearest(points, at);
    if (this.kind === "update") {
      this.place(at);
      this.held = (this.held + 1) % this.handles.length;
    } else if (gap(points[i], at) < 40 * this.stage.svg.unit) {
      const value = this.form.values[i];
      if (this.kind === "assign") this.form.set(i, `${value === "" ? 0 : (+value + 1) % this.view.centers.length}`);
      if (this.kind === "errors") this.form.focus(i);
      this.chosen = i;
    }
    this.draw();
  }

  draw() {
    if (!this.view) return;
    const { kind, pixels, chosen, view: { X, centers }, form: { values, wrong }, stage: { svg: { unit }, scene } } = this;
    const [points, spots, { labels }] = [X.map(pixels), centers.map(pixels), scene.frames.at(-1)];
    const [columns, rows] = this.view.grid;
    const upTo = (n) => Array.from({ length: n + 1 }, (_, i) => i);
    const lines = [...upTo(columns).map((x) => [[x, 0], [x, rows]]), ...upTo(rows).map((y) => [[0, y], [columns, y]])];
    const marks = [path("squares", lines.map((ends) => line(ends.map(pixels))).join(""))];
    const stairs = (from, [x, y], k) => path("steps", `M${from}H${x}V${y}`, k);
    const ring = (i, name) => path(name, marker(points[i], 13 * unit));
    if (kind === "assign") values.forEach((k, i) => k && marks.push(path("link", line([points[i], spots[k]]), +k), path("picked", marker(points[i], 6.5 * unit, +k), +k)));
    if (kind === "assign" || kind === "errors") marks.push(...wrong.map((i) => ring(i, "disputed")));
    if (kind === "errors") {
      marks.push(stairs(points[chosen], spots[labels[chosen]], labels[chosen]));
      values.forEach((text, i) => marks.push(h("text", { class: "cl-name", x: points[i][0] + 9 * unit, y: points[i][1] + 17 * unit }, text.slice(0, 6))));
    }
    // A tapped point shows the steps to count: to each medoid, or to each other point.
    if (kind === "cost") marks.push(...spots.map((spot, k) => stairs(points[chosen], spot, k)), ring(chosen, "changed"));
    if (kind === "pairs") marks.push(...points.map(([x, y], i) => path(labels[i] === labels[chosen] ? "link" : "steps", `M${points[chosen]}H${x}V${y}`, labels[i] === labels[chosen] ? labels[i] : -1)), ring(chosen, "changed"));
    this.handles.forEach((handle, k) => {
      const at = pixels(this.spot(k));
      for (const [name, value] of Object.entries({ cx: at[0], cy: at[1], r: 19 * unit, "aria-label": `K${k + 1} at ${this.spot(k).join(", ")}. The arrow keys move it.` })) handle.setAttribute(name, value);
      handle.classList.toggle("cl-held", k === this.held);
      marks.push(path("steps", line([spots[k], at]), k), path("center", marker(at, 8 * unit, k), k));
    });
    this.drawing.replaceChildren(...marks);
  }
}
