// Draws one recorded scene in SVG. Labels, centres and regions all come from Python.
const WIDTH = 1000;
const [FEW_POINTS, MOST_NAMES] = [30, 200];
const SVG_TAGS = /^(svg|g|path|text|circle)$/;

function h(tag, attributes = {}, ...children) {
  const svg = SVG_TAGS.test(tag);
  const node = document.createElementNS(`http://www.w3.org/${svg ? "2000/svg" : "1999/xhtml"}`, tag);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) node.addEventListener(key.slice(2), value);
    else node.setAttribute(key, value);
  }
  node.append(...children.flat());
  return node;
}

const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const mix = (a, b, t) => a.map((value, i) => value + (b[i] - value) * t);
const gap = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const line = (points) => (points.length ? `M${points.join(" ")}` : "");
const pairs = (text) => (text.match(/\S+ \S+/g) ?? []).map((pair) => pair.split(" ").map(Number));
const color = (k) => `--c:${k < 0 ? "#8a949e" : `var(--cl-${k % COLORS})`}`;
const path = (name, d, k = -1) => h("path", { class: `cl-${name}`, d, style: color(k) });

// The inverse of sparse_letters in scene.py.
function readLetters(text = "", values = []) {
  let row = 0;
  for (const [, skip, letter] of text.matchAll(/(\d*)(\D)/gu)) {
    row += Number(skip);
    values[row++] = letter.codePointAt(0) - 65;
  }
  return values;
}

// Corners as [degrees, radius], in the order of MARKERS in palette.py. The first is a circle.
const corners = (n, turn, ...radii) =>
  Array.from({ length: n }, (_, i) => [turn + (360 * i) / n, radii[i % radii.length]]);
const cross = (turn) =>
  corners(4, turn, 0).flatMap(([a]) => [[a - 20, 1.3], [a + 20, 1.3], [a + 45, 0.63]]);
const SHAPES = [
  null, corners(4, 45, 1.25), corners(3, -90, 1.45), corners(4, 0, 1.3),
  corners(3, 90, 1.45), cross(0), cross(45), corners(10, -90, 1.55, 0.7),
];
const polar = ([x, y], angle, r) => [x + r * Math.cos(angle), y + r * Math.sin(angle)];

function marker(at, r, k = 0) {
  const shape = SHAPES[Math.max(k, 0) % SHAPES.length];
  if (!shape) return `M${at[0] - r} ${at[1]}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0Z`;
  return `${line(shape.map(([degrees, far]) => polar(at, (degrees * Math.PI) / 180, far * r)))}Z`;
}

// How far a ray from `from` travels before it meets the outline.
function reach(outline, from, angle) {
  const [dx, dy] = polar([0, 0], angle, 1);
  const hits = outline.map(([x, y], i) => {
    const [u, v] = outline[(i + 1) % outline.length];
    const across = dx * (v - y) - dy * (u - x);
    const along = ((x - from[0]) * dy - (y - from[1]) * dx) / across;
    const far = ((x - from[0]) * (v - y) - (y - from[1]) * (u - x)) / across;
    return along > -1e-6 && along < 1 + 1e-6 && far > 0 ? far : Infinity;
  });
  return Math.min(...hits);
}

// An outline between two recorded ones. Blending 1 / distance keeps straight borders straight.
function morph(before, after, from, to, t) {
  const bearings = (outline, [x, y]) => outline.map(([u, v]) => Math.atan2(v - y, u - x));
  const angles = [...bearings(before, from), ...bearings(after, to)].sort((a, b) => a - b);
  return angles.map((angle) => {
    const nearness = (1 - t) / reach(before, from, angle) + t / reach(after, to, angle);
    return polar(mix(from, to, t), angle, Math.min(1 / nearness, 4 * WIDTH));
  });
}

function readScene(scene) {
  const points = pairs(scene.points);
  let state = {};
  let labels = points.map(() => -1);
  const frames = scene.frames.map((changes) => {
    state = { ...state, ...changes };
    if (changes.labels) labels = readLetters(changes.labels, [...labels]);
    return {
      ...state,
      labels,
      centers: pairs(state.centers),
      regions: state.regions.map((region) => region.split("|").map(pairs)),
      refused: readLetters(changes.refused),
      disputed: readLetters(changes.disputed),
      spared: readLetters(changes.spared),
      chances: readLetters(changes.chances),
    };
  });
  return { ...scene, points, frames };
}

// An SVG that keeps its markers and text the same size on screen, whatever its width.
function canvas(attributes, redraw) {
  const svg = h("svg", attributes);
  svg.unit = 2;
  new ResizeObserver(([{ contentRect }]) => {
    if (!contentRect.width) return;
    svg.unit = WIDTH / contentRect.width;
    svg.style.setProperty("--u", svg.unit);
    redraw();
  }).observe(svg);
  return svg;
}

function grid({ ticks: [xs, ys], height }, unit) {
  const lines = [...xs.map(([x]) => `M${x} 0V${height}`), ...ys.map(([y]) => `M0 ${y}H${WIDTH}`)];
  const room = (text) => (text.length * 3.5 + 3) * unit;
  const crowded = xs.some(([, text]) => 2 * room(text) > WIDTH / xs.length);
  const across = xs.filter(([x, text], i) => x > room(text) && x < WIDTH - room(text) && !(crowded && i % 2));
  const down = ys.filter(([y]) => y > 14 * unit && y < height - 16 * unit);
  return h("g", { class: "cl-ticks" }, path("grid", lines.join("")),
    across.map(([x, text]) => h("text", { x, y: height - 4 * unit, "text-anchor": "middle" }, text)),
    down.map(([y, text]) => h("text", { x: 4 * unit, y: y - 3 * unit }, text)));
}

class Stage {
  constructor() {
    this.layers = h("g");
    this.svg = canvas({ class: "cl-stage", role: "img" }, () => this.scene && this.draw(...this.shown));
    this.svg.append(this.layers);
  }

  load(scene) {
    this.scene = scene;
    this.svg.setAttribute("viewBox", `0 0 ${WIDTH} ${scene.height}`);
    this.svg.setAttribute("aria-label", scene.alt);
  }

  // Frame `index`, `t` of the way there from frame `origin`.
  draw(index, origin, t) {
    this.shown = [index, origin, t];
    const { frames, points } = this.scene;
    const [frame, from, { unit }] = [frames[index], frames[origin], this.svg];
    const centers = frame.centers.map((to, k) => mix(from.centers[k] ?? to, to, t));
    // Markers shrink a little with the picture, and more as the points crowd.
    const scale = unit * clamp(Math.sqrt(2 / unit), 0.6, 1.3);
    const radius = scale * clamp(13 / points.length ** 0.25, 1.7, 5.5);
    const large = scale * (frames.at(-1).centers.length > 12 ? 5.5 : 8);
    // Among a few points each one matters, so those beside a centre are drawn over it.
    const hidden = (point) => points.length <= FEW_POINTS && centers.some((at) => gap(at, point) && gap(at, point) < large + radius);
    const raised = frame.labels.flatMap((k, i) => (hidden(points[i]) ? path("raised", marker(points[i], radius, k), k) : []));
    this.layers.replaceChildren(
      ...this.regions(frame, from, t),
      grid(this.scene, unit),
      ...this.routes(frame, centers),
      ...this.points(frame, from, t, radius),
      ...this.rings(index, origin, t, radius),
      ...this.trails(index, centers, scale),
      ...centers.flatMap((at, k) => {
        const d = marker(at, large * (from.centers[k] ? 1 : 3 - 2 * t), k);
        return [path("halo", d), path(frame.kind === "try" && gap(frame.centers[k], frames[index - 1].centers[k]) ? "center cl-tried" : "center", d, k)];
      }),
      ...raised,
      ...this.names(frame, centers, radius, large),
    );
  }

  // In a crowd, the medoids are named first, and then the points that have room.
  names(frame, centers, radius, large) {
    const { points, names, centerNames, height } = this.scene;
    if (!names.length && !centerNames.length) return [];
    const ofPoints = names.map((text, i) => {
      const isCenter = frame.centers.some((at) => !gap(at, points[i]));
      return { text, at: points[i], radius: isCenter ? large : radius, optional: !isCenter && names.length > FEW_POINTS };
    });
    const ofCenters = centers.flatMap((at, k) => (centerNames[k] ? { text: centerNames[k], at, radius: large, optional: false } : []));
    const marks = [...points.map((at) => [...at, radius]), ...centers.map((at) => [...at, large])];
    const wanted = [...ofPoints, ...ofCenters].sort((a, b) => a.optional - b.optional);
    return placeNames(wanted.slice(0, MOST_NAMES), marks, this.svg.unit, height);
  }

  regions(frame, from, t) {
    return frame.regions.map((outlines, k) => {
      const before = from.regions[k];
      if (t < 1 && before?.length === 1 && outlines.length === 1 && before[0].length && outlines[0].length) {
        outlines = [morph(before[0], outlines[0], from.centers[k], frame.centers[k], t)];
      }
      return path("region", outlines.map((outline) => outline.length ? `${line(outline)}Z` : "").join(""), k);
    });
  }

  routes({ labels }, centers) {
    const { paths, points } = this.scene;
    if (!paths) return [];
    return centers.map(([x, y], k) => {
      const end = paths === "stairs" ? `H${x}V${y}` : `L${x} ${y}`;
      const routes = points.map((point, i) => (labels[i] === k ? `M${point}${end}` : ""));
      return path(points.length < 50 ? "route" : "route cl-thin", routes.join(""), k);
    });
  }

  points(frame, from, t, radius) {
    const groups = {};
    const size = ({ chances }, i) => (chances.length ? 0.4 + chances[i] / 14 : 1);
    this.scene.points.forEach((point, i) => {
      const k = (t < 0.5 ? from : frame).labels[i];
      // A point that changes cluster shrinks away, and grows back in its new colour.
      const pulse = frame.labels[i] === from.labels[i] ? 1 : Math.abs(2 * t - 1);
      const r = radius * pulse * (size(from, i) * (1 - t) + size(frame, i) * t);
      const key = `${k},${i in frame.spared ? "points cl-spared" : "points"}`;
      groups[key] = (groups[key] ?? "") + marker(point, r, k);
    });
    return Object.entries(groups).map(([key, d]) => path(key.split(",")[1], d, parseInt(key)));
  }

  rings(index, origin, t, radius) {
    const { frames, points } = this.scene;
    const [{ labels, refused, disputed }, before] = [frames[index], frames[Math.max(index - 1, 0)].labels];
    const r = radius * 1.4 + this.svg.unit * (1.5 + (index > origin ? 8 * (1 - t) : 0));
    const around = (chosen) => points.map((point, i) => (chosen(i) ? marker(point, r) : "")).join("");
    const moved = (i) => frames[index].kind !== "restart" && before[i] >= 0 && labels[i] !== before[i];
    const joined = [...new Set(labels.filter((_, i) => moved(i)))];
    const changed = joined.map((k) => path("changed", around((i) => labels[i] === k && moved(i)), k));
    return [path("refused", around((i) => i in refused)), h("g", { opacity: t }, changed, path("disputed", around((i) => i in disputed)))];
  }

  trails(index, centers, scale) {
    const { frames } = this.scene;
    // A move of the local search starts a new descent, and the old trails would only clutter it.
    const first = Math.max(frames.findLastIndex(({ kind }, i) => i <= index && kind === "move") - 1, 0);
    const past = frames.slice(first, index).filter(({ kind }) => !["seed", "try", "restart"].includes(kind));
    return centers.flatMap((now, k) => {
      const stops = past.map((frame) => frame.centers[k]);
      const dots = stops.map((stop) => marker(stop, 2 * scale)).join("");
      const d = line([...stops, now]);
      // Dashes tell a trail from the routes.
      const trail = this.scene.paths ? [path("trail cl-dashed", d, k)] : [path("halo", d), path("trail", d, k)];
      return [...trail, path("stops", dots, k)];
    });
  }
}
