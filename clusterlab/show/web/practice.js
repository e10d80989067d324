// A practice problem: the picture, one question at a time, and the reader's progress.
const LEVELS = [1, 2, 3];
const GESTURES = {
  assign: "Tap a point to choose for it, and again to change.",
  update: "Drag each centre, or tap where it goes, or type.",
  errors: "Tap a point to see the steps to its centre.",
  cost: "Tap a point to see its steps to each medoid.",
  pairs: "Tap a point to see its pairs.",
};

// The blanks of one question: a box for each number, or a row of options for each choice.
class AnswerForm {
  constructor(submit, onchange, onfocus) {
    Object.assign(this, { submit, onchange, onfocus, node: div("blanks") });
  }

  load({ blanks, options, kind }, values, wrong) {
    Object.assign(this, { values, wrong });
    const group = Math.random().toString(36);
    this.inputs = blanks.map((blank, i) => options.length
      ? options.map((_, k) => h("input", { type: "radio", name: group + i, value: k, autocomplete: "off", onchange: () => this.set(i, `${k}`) }))
      : [h("input", { type: "text", autocomplete: "off", autocapitalize: "off", maxlength: 30, oninput: ({ target }) => this.set(i, target.value), onfocus: () => this.onfocus(i) })]);
    this.rows = blanks.map((blank, i) => options.length
      ? h("div", { class: "cl-blank", role: "radiogroup", "aria-label": blank }, blanks.length > 1 ? h("b", {}, blank) : "",
        options.map((option, k) => h("label", { class: "cl-option", style: kind === "assign" ? color(k) : "" }, this.inputs[i][k], option)))
      : h("label", { class: "cl-blank" }, h("b", {}, blank), this.inputs[i]));
    this.node.dataset.asks = kind;
    this.node.replaceChildren(...this.rows);
    this.show();
  }

  show() {
    this.inputs.forEach((inputs, i) => {
      for (const input of inputs) {
        if (input.type === "radio") input.checked = input.value === this.values[i];
        else if (input.value !== this.values[i]) input.value = this.values[i];
      }
      this.rows[i].classList.toggle("cl-wrong", this.wrong.includes(i));
    });
  }

  set(i, value) {
    if (this.values[i] === value) return;
    this.values[i] = value;
    this.onchange();
  }

  focus(i) {
    this.inputs[i]?.[0].focus({ preventScroll: true });
  }
}

function build(root, { first, pinned, python, view: opening }) {
  const { topic } = first;
  const [kept, live, player] = [storage(`practice:${topic}`), new Live(root, python), new Player()];
  const fresh = (level, seed, view) => ({ level, seed, view, values: view.blanks.map(() => ""), tries: 0, helped: false });
  // For each level: how many problems were solved, their seeds, and the problem in hand.
  const progress = () => ({ solved: [0, 0, 0], seeds: [[], [], []], hands: [], ...kept.load() });
  let hand = fresh(first.level, first.seed, opening);

  const [heading, prompt, gesture, facts, steps, offline, unsaved] = ["heading", "prompt", "hint", "facts", "worked", "hint", "hint"].map((name) => div(name));
  heading.tabIndex = -1;
  const feedback = h("div", { class: "cl-verdict", role: "status" });
  const say = (outcome, title, lines = []) => {
    feedback.dataset.outcome = outcome;
    feedback.replaceChildren(...(title ? [h("b", {}, title), " ", ...lines.map((text) => h("span", {}, text))] : []));
  };

  function save(solved = false) {
    const [all, at] = [progress(), hand.level - 1];
    if (solved && !all.seeds[at].includes(hand.seed)) all.solved[at] = all.seeds[at].push(hand.seed);
    all.hands[at] = hand;
    unsaved.textContent = kept.save({ ...all, level: hand.level }) ? "" : "This browser is not saving your progress.";
    showControls();
  }

  function showControls() {
    levels.press(hand.level - 1);
    number.value = hand.seed;
    link.href = `#practice-${topic}-${hand.level}-${hand.seed}`;
    progress().solved.forEach((count, i) => levels[i].replaceChildren(`Level ${i + 1}`, count ? h("small", { title: `${count} solved` }, ` ✓${count}`) : ""));
  }

  function markWrong(blanks) {
    form.wrong = blanks;
    form.show();
    board.draw();
  }

  function show(moving = false) {
    const { view, values } = hand;
    const { kind, step, scene, X, centers, done } = view;
    const [ended, hasMeans] = [kind === "end", topic === "kmeans" || topic === "sse"];
    player.load([{ ...scene, paths: hasMeans && "straight", centerNames: hasMeans ? scene.centerNames : [] }], moving ? step - 1 : step).seek(step);
    form.load(view, values, []);
    board ??= new Board(player.lanes[0].stage, form);
    board.load(view);
    Object.assign(root.dataset, { step, ended, topic });
    heading.textContent = !ended ? nameOf(step) : hand.helped ? "Finished, with help" : "Solved";
    prompt.textContent = view.text;
    gesture.textContent = GESTURES[kind] ?? "";
    const fact = (label, text) => h("span", {}, h("b", {}, label), ` ${text}`);
    const row = (center) => X.findIndex((point) => !gap(point, center));
    const medoids = topic === "kmedoids" ? [fact("Medoids in the picture", centers.map((center) => `X${row(center) + 1}`).join(", "))] : [];
    const means = hasMeans ? centers.map((center, k) => fact(`K${k + 1}`, `(${center.join(", ")})`)) : [];
    facts.replaceChildren(div("list", X.map((point, i) => fact(`X${i + 1}`, `(${point.join(", ")})`))), div("list", means, medoids));
    steps.replaceChildren(h("p", {}, view.task), ...done.map((lines, i) => h("p", {}, h("b", {}, nameOf(i)), lines.map((text) => h("span", {}, text)))));
    [check.hidden, hint.hidden, reveal.hidden, next.hidden] = [ended, !view.hint, ended, !ended];
    showControls();
  }

  const nameOf = (step) => player.lanes[0].scene.frames[step].heading;
  const isOver = () => hand.view.kind === "end";
  const request = (more) => ({ topic, level: hand.level, seed: hand.seed, step: hand.view.step, ...more });

  function advance(view, outcome, title) {
    const focused = root.contains(document.activeElement);
    live.cancel();
    hand = { ...fresh(hand.level, hand.seed, view), helped: hand.helped || outcome === "shown" };
    save(isOver() && !hand.helped);
    show(true);
    const worked = view.done.at(-1);
    say(outcome, `${title} (${nameOf(view.step - 1)})`, outcome === "right" && worked.length > 3 ? [] : worked);
    if (focused) takeFocus();
    if (view.step === 1) prepareNext();
  }

  // On a touch screen, a box with the focus would call up a keyboard over the picture.
  function takeFocus() {
    heading.focus({ preventScroll: true });
    if (isOver()) next.focus({ preventScroll: true });
    else if (!matchMedia("(pointer: coarse)").matches) form.focus(0);
  }

  const showStep = (title) => live.ask(request({ step: hand.view.step + 1 }), ({ view }) => advance(view, "shown", title));

  function submit() {
    if (isOver() || !live.available) return;
    const given = [...hand.values];
    live.ask(request({ given }), ({ verdict: [outcome, message, wrong], view }) => {
      if (outcome === "right") return advance(view, outcome, "✓ Right");
      // The same answer again, as from a double click, is no second try.
      if (outcome === "wrong" && hand.tried !== `${given}` && hand.tries++) return showStep("Not yet. Here is the last step, worked");
      hand.tried = `${given}`;
      save();
      say(outcome, { mistake: "Not yet.", wrong: "Not yet. A hint:", unread: message }[outcome], outcome === "unread" ? [] : [message]);
      feedback.scrollIntoView({ block: "nearest" });
      // With few options, to mark the wrong ones is to give the answer.
      markWrong(outcome === "unread" || !view.options.length ? wrong : []);
    });
  }

  // Takes up the level's problem in hand, unless another seed is asked for.
  function open(level, seed, then = () => {}) {
    const held = progress().hands[level - 1];
    const take = (other) => ((hand = other), show(), say(""), then());
    live.cancel();
    if (held && (seed ?? held.seed) === held.seed) take(held);
    else if (level === first.level && (seed ?? first.seed) === first.seed) take(fresh(level, first.seed, opening));
    else if (live.available) live.ask({ topic, level, seed: seed ?? 1, step: 0 }, ({ view }) => take(fresh(level, seed ?? 1, view)));
    else show();
  }

  function choose(level, seed, then = () => {}) {
    // A reload must not go back to the problem that the address still names.
    if (linked()) history.replaceState(null, "", location.pathname + location.search);
    open(level, seed, () => (save(), then()));
  }

  const linked = () => location.hash.match(new RegExp(`^#practice-${topic}-([123])-(\\d{1,9})$`))?.slice(1).map(Number);
  const anySeed = () => 1 + Math.floor(Math.random() * 99999);
  let nextSeed = anySeed();
  // Python remembers its last few problems, so one that was asked for early appears at once.
  const prepareNext = () => live.python.call({ topic, level: hand.level, seed: nextSeed, step: 0 }).catch(() => {});
  const deal = () => choose(hand.level, nextSeed, () => ((nextSeed = anySeed()), prepareNext(), takeFocus()));

  let board;
  const form = new AnswerForm(submit, () => {
    // A verdict belongs to the answer that it was given for. Its advice stays, to be followed.
    live.cancel();
    if (feedback.dataset.outcome === "unread") say("");
    if (/mistake|wrong/.test(feedback.dataset.outcome)) say("hint", "On your last answer:", [feedback.lastChild.textContent]);
    markWrong([]);
    save();
    // Each option of the last question is a run that the player has shown.
    if (hand.view.kind === "runs") player.seek(+hand.values[0] + 1);
  }, (i) => {
    if (board.kind === "errors") board.chosen = i;
    board.draw();
  });
  // The second click of a double click would land on the next step.
  const action = (name, label, onclick) => button(name, label, (event) => event.detail < 2 && onclick(), label);
  const levels = choices(LEVELS.map(String), 0, (i) => choose(i + 1));
  const number = h("input", { type: "text", inputmode: "numeric", autocomplete: "off", maxlength: 9, onchange: () => (/^\d+$/.test(number.value.trim()) ? choose(hand.level, +number.value) : (number.value = hand.seed)) });
  const link = h("a", { title: "A link to this problem" }, "Link");
  link.hidden = !window.clusterlabWork;
  const check = action("check", "Check", submit);
  const hint = action("help", "Hint", () => say("hint", "Hint.", [hand.view.hint]));
  const reveal = action("help", "Show me", () => showStep("The last step, worked"));
  const [another, next] = [action("deal", "New problem", deal), action("check", "Next problem", deal)];
  form.node.addEventListener("keydown", (event) => event.key === "Enter" && !modified(event) && (event.preventDefault(), submit()));
  // Until the end, the answers move the player, and its own keys do not.
  player.node.addEventListener("keydown", (event) => !isOver() && event.target === player.node && event.stopImmediatePropagation(), true);

  const record = h("details", {}, h("summary", {}, "The task, and the steps so far"), steps);

  show();
  mount(root,
    div("controls", h("div", { class: "cl-control", role: "group", "aria-label": "Level" }, levels), div("control", h("label", { class: "cl-number" }, "Problem", number), link, another)),
    offline, live.progress,
    div("desk", div("paper", player.node, facts), div("ask", heading, prompt, form.node, div("control", check, next, hint, reveal), feedback, gesture)),
    live.node, unsaved, record);

  // Python in the browser is a large download, so it waits until the reader begins.
  for (const type of ["pointerdown", "focusin"]) root.addEventListener(type, () => live.status === "idle" && live.python.load());
  const follow = () => linked() && (open(...linked()), root.scrollIntoView(), true);
  const resume = () => open(pinned.level || pinned.seed ? first.level : progress().level ?? 1, pinned.seed ? first.seed : undefined);
  live.watch((available, why) => {
    offline.textContent = available ? "" : `You can work this problem on paper, but your answers cannot be checked. ${why}`;
    record.open = !available;
    for (const each of [check, reveal, another, next, number, ...levels]) each.disabled = !available;
  });
  resume();
  // The page above may grow until it has loaded.
  if (follow()) addEventListener("load", () => root.scrollIntoView());
  addEventListener("hashchange", () => root.isConnected && follow());
  kept.onChangeElsewhere(() => (showControls(), progress().hands[hand.level - 1]?.seed === hand.seed && open(hand.level, hand.seed)));
}
