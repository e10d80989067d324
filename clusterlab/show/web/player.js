// The clock, its buttons, and the caption and cost curve beside each stage.
const ICONS = {
  play: "M8 5v14l11-7z",
  pause: "M6 5h4v14H6zM14 5h4v14h-4z",
  again: "M12 5V1L7 6l5 5V7a6 6 0 1 1-6 6H4a8 8 0 1 0 8-8z",
  back: "M6 6h2v12H6zM18 6v12l-9-6z",
  next: "M16 6h2v12h-2zM6 6v12l9-6z",
  fill: "M5 5h6v2H7v4H5zM13 5h6v6h-2V7h-4zM5 13h2v4h4v2H5zM17 13h2v6h-6v-2h4z",
  leave: "M9 5h2v6H5V9h4zM13 5h2v4h4v2h-6zM5 13h6v6H9v-4H5zM13 13h6v2h-4v4h-2z",
};
const SPEEDS = [1, 2, 4, 0.5];
const calm = () => matchMedia("(prefers-reduced-motion: reduce)").matches;
const modified = (event) => event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
const div = (name, ...children) => h("div", { class: `cl-${name}` }, ...children);
const button = (name, label, onclick, ...children) =>
  h("button", { type: "button", class: `cl-${name}`, "aria-label": label, title: label, onclick }, ...children);
// Without autocomplete="off", Back would put the thumb where it was, under a picture that is reset.
const slider = (attributes) => h("input", { type: "range", autocomplete: "off", ...attributes });

const symbol = (parts) => h("svg", { viewBox: "-8 -8 16 16", "aria-hidden": true }, parts);

function dress(target, icon, label) {
  target.replaceChildren(h("svg", { viewBox: "0 0 24 24", "aria-hidden": true }, h("path", { d: ICONS[icon] })));
  target.title = target.ariaLabel = label;
  return target;
}

// One line of Python. A long one wraps at its own indentation.
function codeLine(text) {
  const parts = text.trim().split(/\b(def|for|in|while|if|or|break|return|yield)\b/);
  const style = `--indent:${text.length - text.trimStart().length}ch`;
  return h("code", { style }, parts.map((part, i) => (i % 2 ? h("b", {}, part) : part)));
}

// What each mark means, for those that these scenes draw.
function markKey(scenes) {
  const anywhere = (test) => scenes.some(({ frames }) => frames.some((frame, i) => i && frame.kind !== "restart" && test(frame, frames[i - 1])));
  const ring = (name) => [path("points", marker([0, 0], 3), 0), path(name, marker([0, 0], 6.5), 0)];
  const trail = [path(scenes[0].paths ? "trail cl-dashed" : "trail", "M-6 3L7 -3", 0), path("stops", marker([-5, 3], 2.5), 0)];
  const marks = [
    ["a centre’s trail", trail, (now, before) => now.kind !== "try" && before.kind !== "try" && before.centers.some((at, k) => gap(at, now.centers[k] ?? at))],
    ["changed cluster", ring("changed"), (now, before) => now.labels.some((k, i) => before.labels[i] >= 0 && k !== before.labels[i])],
    ["swap on trial", [path("center cl-tried", marker([0, 0], 6), 0)], ({ kind }) => kind === "try"],
    ["refused candidate", ring("refused"), ({ refused }) => refused.length],
  ];
  return marks.filter(([, , test]) => anywhere(test)).map(([text, parts]) => h("span", {}, symbol(parts), text));
}

class Lane {
  constructor() {
    this.stage = new Stage();
    for (const part of ["title", "note", "heading", "caption", "longest", "sizes", "cost"]) this[part] = div(part);
    this.curve = h("svg", { class: "cl-curve", viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true });
    this.words = div("words", this.heading, div("stack", this.caption, this.longest));
    this.node = div("lane", this.title, div("picture", this.stage.svg, this.note),
      div("story", this.words, div("chart", this.sizes, this.cost, this.curve)));
  }

  load(scene) {
    this.scene = scene;
    this.stage.load(scene);
    this.title.textContent = scene.title;
    this.note.textContent = scene.note;
    // Unseen, the longest caption holds the height steady, so the buttons never move.
    const captions = scene.frames.map(({ caption }) => caption);
    this.longest.textContent = captions.reduce((a, b) => (b.length > a.length ? b : a));
    const costs = scene.frames.map(({ cost }) => parseFloat(cost.replaceAll(",", "").replace("−", "-")));
    const [low, high] = [Math.min, Math.max].map((end) => end(...costs.filter(isFinite)));
    this.spots = costs.map((cost, i) => [2 + (96 * i) / (costs.length - 1 || 1), 8 + 82 * (high > low ? (high - cost) / (high - low) : 0.5)]);
    this.onCurve = costs.map((cost, i) => isFinite(cost) && scene.frames[i].kind !== "try");
  }

  draw(step, from, t) {
    const { frames, costName } = this.scene;
    const [index, origin] = [step, from].map((i) => Math.min(i, frames.length - 1));
    const { heading, caption, cost, sizes } = frames[index];
    this.stage.draw(index, origin, t);
    if (this.caption.textContent !== caption) this.caption.textContent = caption;
    if (this.heading.textContent !== heading) this.heading.textContent = heading;
    const icon = (k) => symbol(path("points", marker([0, 0], 5, k), k));
    const counts = sizes ? sizes.split(" ").map((size, k) => h("span", {}, icon(k), size)) : [];
    this.sizes.replaceChildren(...(sizes ? [div("label", "Points in each cluster"), ...counts] : []));
    this.cost.replaceChildren(costName, h("b", {}, cost || "–"));
    const spots = (end) => this.spots.filter((_, i) => this.onCurve[i] && i < end);
    const now = cost ? [mix(this.spots[frames[origin].cost ? origin : index], this.spots[index], t)] : [];
    const past = [...spots(index), ...now];
    const area = past.length ? `${line(past)}V100H${past[0][0]}Z` : "";
    this.curve.replaceChildren(path("area", area), path("ahead", line(spots(Infinity))),
      path("past", line(past)), path("now", now.length ? `${line(now)}h0` : ""));
  }
}

class Player {
  constructor(loop) {
    Object.assign(this, { loop, lanes: [], step: 0, speed: 0, playing: false });
    this.toggle = button("play", "", () => this.run(!this.playing));
    this.scrub = slider({ class: "cl-scrub", "aria-label": "Step", oninput: () => this.seek(+this.scrub.value) });
    this.counter = div("counter");
    const speed = button("speed", "Speed", () => {
      this.speed = (this.speed + 1) % SPEEDS.length;
      speed.textContent = `${SPEEDS[this.speed]}×`;
      speed.ariaLabel = `Speed ${speed.textContent}`;
    }, "1×");
    speed.ariaLabel = "Speed 1×";
    const stepper = (name, label, by) => dress(button(name, "", () => this.seek(this.step + by)), name, label);
    [this.track, this.marks, this.code] = [div("lanes"), div("marks"), div("code")];
    const offerFullScreen = (leave) => {
      fill.onclick = leave ?? (() => fillScreen(this.node.closest(".cl-root"), offerFullScreen));
      dress(fill, ...(leave ? ["leave", "Leave full screen"] : ["fill", "Full screen"]));
    };
    const fill = h("button", { type: "button", class: "cl-fill" });
    offerFullScreen(null);
    // A frame that may not fill the screen has no window of its own to fill.
    fill.hidden = !document.fullscreenEnabled && window !== window.top;
    this.node = h("div", { class: "cl-player", tabindex: 0, role: "group", "aria-label": "Animation. Space plays; the arrow keys step.", onkeydown: (event) => this.key(event) },
      this.track,
      this.marks,
      div("bar", this.toggle, stepper("back", "Step back", -1), stepper("next", "Step forward", 1), this.scrub, this.counter, speed, fill),
      this.code);
    // Paper cannot play, so a run that the reader has not begun is printed at its end.
    addEventListener("beforeprint", () => {
      if (this.step || !this.lanes.length) return;
      this.load(this.scenes);
      addEventListener("afterprint", () => this.load(this.scenes, 0), { once: true });
    });
  }

  load(scenes, step = Infinity) {
    this.scenes = scenes;
    if (scenes.length !== this.lanes.length) {
      this.lanes = scenes.map((_, i) => this.lanes[i] ?? new Lane());
      // A lane that stays is not moved, since the reader may be dragging in it.
      [...this.track.children].slice(scenes.length).forEach((node) => node.remove());
      this.track.append(...this.lanes.slice(this.track.children.length).map(({ node }) => node));
    }
    this.track.classList.toggle("cl-alone", scenes.length === 1 && scenes[0].height > WIDTH / 2);
    scenes.forEach((scene, i) => this.lanes[i].load(readScene(scene)));
    this.marks.replaceChildren(...markKey(this.lanes.map(({ scene }) => scene)));
    this.code.replaceChildren(...(scenes[0].code?.lines ?? []).map(codeLine));
    this.last = Math.max(...scenes.map(({ frames }) => frames.length)) - 1;
    this.node.dataset.last = this.scrub.max = this.last;
    this.step = Math.min(step, this.last);
    this.seek(this.step);
    return this;
  }

  // Milliseconds a step: time to read a short run's captions, and a brisk pace through a long one.
  pace() {
    return clamp(18000 / this.last, 300, 2200) / SPEEDS[this.speed];
  }

  go(step) {
    const from = this.step;
    this.step = clamp(step, 0, this.last);
    this.node.dataset.step = this.scrub.value = this.step;
    this.counter.textContent = this.scrub.ariaValueText = `${this.step} / ${this.last}`;
    this.code.childNodes.forEach((line, i) => (line.ariaCurrent = this.scenes[0].code.marked[this.step].includes(i) ? "step" : null));
    const glide = calm() || from === this.step ? 0 : Math.min(650, this.playing ? 0.85 * this.pace() : 450);
    const began = performance.now();
    const paint = () => {
      const t = glide ? Math.min((performance.now() - began) / glide, 1) : 1;
      for (const lane of this.lanes) lane.draw(this.step, t < 1 ? from : this.step, t * t * (3 - 2 * t));
      if (t < 1) this.painting = requestAnimationFrame(paint);
    };
    cancelAnimationFrame(this.painting);
    paint();
  }

  seek(step) {
    this.playing = false;
    this.go(step);
    this.run(false);
  }

  run(playing) {
    clearTimeout(this.timer);
    this.node.dataset.playing = this.playing = playing;
    const ended = this.step === this.last;
    dress(this.toggle, ...(playing ? ["pause", "Pause"] : ended ? ["again", "Play again"] : ["play", "Play"]));
    // A screen reader could not keep up with a playing run.
    for (const { words } of this.lanes) words.ariaLive = playing ? "off" : "polite";
    if (playing) this.tick();
  }

  tick() {
    this.go(this.step === this.last ? 0 : this.step + 1);
    const ended = this.step === this.last;
    if ((ended && !this.loop) || !this.node.isConnected) this.run(false);
    else this.timer = setTimeout(() => this.tick(), ended ? 3500 : this.pace());
  }

  key(event) {
    const step = { ArrowLeft: this.step - 1, ArrowRight: this.step + 1, Home: 0, End: this.last }[event.key];
    if (modified(event)) return;
    if (step !== undefined) this.seek(step);
    else if (event.key === " " && event.target.tagName !== "BUTTON") this.run(!this.playing);
    else return;
    event.preventDefault();
  }

  // Plays while in view, until the reader takes over.
  autoplay() {
    const watcher = new IntersectionObserver((entries) => {
      clearTimeout(this.timer);
      if (this.step === this.last && !this.loop) watcher.disconnect();
      else if (entries.at(-1).isIntersecting) this.timer = setTimeout(() => this.run(true), 800);
      else this.run(false);
    }, { threshold: 0.3 });
    watcher.observe(this.node);
    for (const type of ["click", "input", "keydown"]) this.node.addEventListener(type, () => watcher.disconnect());
  }
}
