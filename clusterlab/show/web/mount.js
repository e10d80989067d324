// Builds an exhibit from a document: recorded in the page, or sent live by the kernel.

// The inverse of pack in page.py.
function unpack(text) {
  const [body, strings] = JSON.parse(text);
  return JSON.parse(JSON.stringify(body), (_, value) => (typeof value === "string" ? strings[value] : value));
}

// Buttons of which one is pressed.
function choices(contents, pressed, onpick) {
  const press = (at) => buttons.forEach((node, i) => node.setAttribute("aria-pressed", i === at));
  const buttons = contents.map((content, i) =>
    h("button", { type: "button", onclick: () => (press(i), onpick(i)) }, content));
  press(pressed);
  return Object.assign(buttons, { press });
}

function control({ label, texts, at, slider }, onpick) {
  const name = h("span", { class: "cl-label" }, label);
  if (!slider) return h("div", { class: "cl-control", role: "group", "aria-label": label }, name, choices(texts, at, onpick));
  const output = h("b", {}, texts[at]);
  const input = h("input", { type: "range", max: texts.length - 1, value: at, "aria-label": label, "aria-valuetext": texts[at] });
  input.oninput = () => {
    output.textContent = input.ariaValueText = texts[input.value];
    onpick(+input.value);
  };
  return h("div", { class: "cl-control" }, name, input, output);
}

// `send` is given only with a kernel. Returns a function that shows the kernel's next document.
function mount(root, first, send) {
  const player = new Player(first.loop);
  const view = div("view");
  const alert = h("div", { class: "cl-error", role: "alert" }, first.error ?? "");
  const show = (content, step) => {
    if (!content.scenes) return view.replaceChildren(h("img", content));
    if (view.firstChild !== player.node) view.replaceChildren(player.node);
    player.load(content.scenes, step);
  };
  const controls = first.controls ?? [];
  const picks = controls.map(({ at }) => at);
  const picked = () => first.views[picks.reduce((index, at, i) => index * controls[i].texts.length + at, 0)];
  const row = controls.map((each, i) => control(each, (at) => ((picks[i] = at), show(picked()))));
  if (first.views) show(first.views[first.opening] ?? picked(), first.step);
  const makeBoard = first.map ? startMap : first.swaps ? swapTable : first.starts ? playground : null;
  const board = makeBoard?.(first, { player, show, send });
  root.replaceChildren(...root.querySelectorAll("style"), div("controls", row),
    div("body", board?.node ?? "", view), alert, div("hint", board?.hint ?? first.hint ?? ""));
  if (first.autoplay && !calm()) player.autoplay();
  // Keys pressed here are not for JupyterLab's or the site's shortcuts.
  root.dataset.lmSuppressShortcuts = root.dataset.ready = true;
  root.onkeydown = (event) => /^(Arrow|Home|End| )/.test(event.key) && event.stopPropagation();
  return (next) => {
    alert.textContent = next.error;
    if (next.views) show(next.views[0]);
    board?.update(next);
  };
}

function mountRecorded(kind) {
  for (const data of document.querySelectorAll(`.cl-root[data-kind="${kind}"] > script[type]`)) {
    mount(data.parentNode, unpack(data.textContent));
  }
}

// anywidget's entry point. Requests made while the kernel is busy go together in the next message.
function render({ model, el }) {
  let waiting = false;
  const queue = [];
  const flush = () => {
    waiting = queue.length > 0;
    root.ariaBusy = waiting;
    if (waiting) model.send(queue.splice(0));
  };
  const root = el.appendChild(h("div", { class: ROOT_CLASSES, "data-kind": model.get("kind"), "data-live": true }));
  const update = mount(root, unpack(model.get("document")), (request) => {
    queue.push(request);
    if (!waiting) flush();
  });
  model.on("change:document", () => {
    flush();
    update(unpack(model.get("document")));
  });
}
