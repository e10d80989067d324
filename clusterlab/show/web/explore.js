// A new <img> would have no height until it is decoded, and the page would jump. So the old one stays.
function showFigure(holder, html) {
  const next = Object.assign(h("template"), { innerHTML: html }).content;
  const [olds, news] = [holder, next].map((parent) => parent.querySelectorAll("source, img"));
  if (olds.length !== news.length) holder.replaceChildren(next);
  else news.forEach((node, i) => [...node.attributes].forEach(({ name, value }) => olds[i].setAttribute(name, value)));
}

// A function's results under controls.
function build(root, { controls, views }) {
  const [player, picture, view] = [new Player(), h("div"), div("view")];
  const picks = controls.map(({ at }) => at);
  const show = ({ scenes, html }) => {
    if (scenes) player.load(scenes);
    else showFigure(picture, html);
    const node = scenes ? player.node : picture;
    if (view.firstChild !== node) view.replaceChildren(node);
  };
  const recorded = () => views[picks.reduce((index, at, i) => index * controls[i].texts.length + at, 0)];
  const pick = (i, at) => {
    picks[i] = at;
    show(recorded());
  };
  const playButton = (node, i) => {
    const last = controls[i].texts.length - 1;
    let timer = null;
    const run = (playing) => {
      clearTimeout(timer);
      timer = playing && setTimeout(advance, clamp(9000 / last, 250, 900));
      dress(toggle, ...(playing ? ["pause", "Pause"] : ["play", "Play"]));
    };
    const advance = () => {
      const at = (picks[i] + 1) % (last + 1);
      node.set(at);
      pick(i, at);
      run(at < last);
    };
    const toggle = button("play", "", () => (timer ? run(false) : advance()));
    node.addEventListener("input", () => run(false));
    run(false);
    return div("bar", toggle);
  };
  const row = controls.map((each, i) => {
    const node = control(each, (at) => pick(i, at));
    if (each.plays && each.slider) node.prepend(playButton(node, i));
    return node;
  });
  show(recorded());
  mount(root, div("controls", row), view);
}
