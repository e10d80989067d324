// A form above each folded solution that marks its answers with data-ask.

(() => {
  const work = clusterlabWork;
  const { exact } = JSON.parse(document.getElementById("lesson").textContent);

  function question(span, key) {
    const { ask, check, choices } = span.dataset;
    const right = span.textContent.trim();
    const { judge, hint } = choices ? clusterlabAnswers.textField(right) : clusterlabAnswers.field(right, exact[check]);
    const verdict = element("span", { className: "verdict", role: "status" });
    const inputs = choices
      ? choices.split("|").map((value) => element("input", { type: "radio", name: key, value: value.trim(), autocomplete: "off" }))
      : [element("input", { type: "text", autocomplete: "off", autocapitalize: "off" })];
    const node = choices
      ? element("fieldset", {}, element("legend", {}, ask), ...inputs.map((input) => element("label", {}, input, input.value)), verdict)
      : element("div", {}, element("label", {}, hint ? `${ask} (${hint})` : ask, ...inputs), verdict);
    const answer = () => (choices ? (inputs.find((input) => input.checked)?.value ?? "") : inputs[0].value.trim());
    const say = (text, passed = false) => {
      verdict.textContent = text;
      verdict.classList.toggle("passed", passed);
    };
    const fill = (text) => {
      for (const input of inputs) Object.assign(input, choices ? { checked: input.value === text } : { value: text ?? "" });
      say("");
    };
    const save = () => say(work.save(key, answer() || null) ? "" : "This browser is not saving your answer.");
    node.dataset.work = key;
    node.oninput = save;
    work.onChangeElsewhere(key, fill);
    fill(work.load(key));
    return {
      node,
      ask,
      answer,
      reset: () => (fill(null), save()),
      check() {
        const [passed, advice] = answer() ? judge(answer()) : [false, "Give an answer first."];
        say(advice ?? (passed ? "✓ Right" : "✗ Not yet"), passed);
      },
    };
  }

  // Writes the answers above the notebook's `position`th solution that asks for any.
  function writeAnswers(cells, position, questions) {
    const lines = questions.filter(({ answer }) => answer()).map(({ ask, answer }) => `- ${ask} \`${answer().replaceAll("`", "'").replaceAll("<", "‹")}\`\n`);
    let seen = 0;
    for (const cell of lines.length ? cells.filter(({ cell_type }) => cell_type === "markdown") : []) {
      cell.source = [cell.source].flat().join("").replace(/<details[^]*?<\/details>/g, (solution) =>
        solution.includes("data-ask") && seen++ === position ? `**My answer**\n\n${lines.join("")}\n${solution}` : solution);
    }
    return lines.length > 0;
  }

  const keys = [];
  document.querySelectorAll("article details:has([data-ask])").forEach((solution, position) => {
    const questions = [...solution.querySelectorAll("[data-ask]")].map((span) => {
      const key = `answer:${span.dataset.ask}`;
      keys.push(key);
      return question(span, `${key}:${keys.filter((other) => other === key).length}`);
    });
    const reset = () => questions.forEach((each) => each.reset());
    const onsubmit = (event) => (event.preventDefault(), questions.forEach((each) => each.check()));
    solution.before(element("form", { className: "questions", onsubmit }, ...questions.map(({ node }) => node),
      element("div", { className: "actions" },
        element("button", { className: "button primary" }, "Check"),
        button("Reset", reset))));
    clusterlabNotebook.add((cells) => writeAnswers(cells, position, questions));
  });
})();
