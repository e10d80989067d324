// Puts each name on the side of its marker where it hides least. An optional one that would hide
// anything is left out. `marks` are the [x, y, radius] of every marker.
const SIDES = [[1, -1], [-1, -1], [1, 1], [-1, 1], [1, 0], [-1, 0], [0, -1], [0, 1]];

function placeNames(names, marks, unit, height) {
  const overlap = (a, b) => [0, 1].reduce((area, i) => area * Math.max(0, Math.min(a[i + 2], b[i + 2]) - Math.max(a[i], b[i])), 1);
  const covered = (box, others) => others.reduce((sum, other) => sum + overlap(box, other), 0);
  const [markers, taken] = [marks.map(([x, y, r]) => [x - r, y - r, x + r, y + r]), []];
  return names.flatMap(({ text, at: [x, y], radius, optional }) => {
    const [halfWidth, halfHeight] = [(3.7 * text.length + 1) * unit, 6 * unit];
    const options = SIDES.map(([across, down]) => {
      const away = radius * (across && down ? 1 : 1.3);
      const [u, v] = [x + across * (away + halfWidth), y + down * (away + halfHeight)];
      const box = [u - halfWidth, v - halfHeight, u + halfWidth, v + halfHeight];
      const lost = covered(box, taken) + overlap(box, box) - overlap(box, [0, 0, WIDTH, height]);
      return { u, v, box, cost: Math.round(4 * lost + covered(box, markers)) };
    });
    const best = options.reduce((a, b) => (b.cost < a.cost ? b : a));
    if (optional && best.cost) return [];
    taken.push(best.box);
    return h("text", { class: "cl-name", x: best.u, y: best.v + 4 * unit, "text-anchor": "middle" }, text);
  });
}
