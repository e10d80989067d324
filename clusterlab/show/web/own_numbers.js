// Where the reader gives the playground a table, and picks two of its columns. Python reads it.
const LARGEST_TABLE = 2e6; // bytes

function ownNumbers(live, onpoints) {
  const text = h("textarea", { rows: 4, wrap: "off", spellcheck: false, autocomplete: "off", "aria-label": "Your numbers", placeholder: "Paste rows from a spreadsheet, or type one point on each line:\n1.5 20\n2 31" });
  const file = h("input", { type: "file", accept: ".csv,.tsv,.txt", hidden: "" });
  const standardise = h("input", { type: "checkbox", autocomplete: "off", onchange: () => read() });
  const axes = [0, 1].map(() => h("select", { onchange: () => read() }));
  const [note, fault] = [div("note"), h("div", { class: "cl-error", role: "alert" })];
  const columns = div("control", ...["across", "up"].map((name, i) => h("label", {}, name, axes[i])), h("label", {}, standardise, "standardise"));
  const tooLarge = ({ size }) => size > LARGEST_TABLE && (fault.textContent = `The playground reads at most ${LARGEST_TABLE / 1e6} MB. For a larger table, see cl.cluster_table.`);
  let table = null; // The one whose points are on show.

  function read(source = table.text, chosen = axes.map((axis) => axis.selectedIndex)) {
    if (tooLarge(new Blob([source]))) return;
    const request = { text: source, columns: chosen, standardise: standardise.checked };
    live.ask(request, ({ X, window, names, note }) => {
      set({ ...request, names, note });
      onpoints(table, X, window);
    }, (message) => {
      if (table) setColumns();
      fault.textContent = message;
    });
  }

  function setColumns() {
    axes.forEach((axis, i) => axis.replaceChildren(...table.names.map((name, at) => new Option(name, at, false, at === table.columns[i]))));
    standardise.checked = table.standardise;
  }

  function set(to) {
    table = to;
    [text.value, note.textContent, fault.textContent, columns.hidden] = [table?.text ?? "", table?.note ?? "", "", !table];
    if (table) setColumns();
    else standardise.checked = false;
  }

  file.onchange = async () => {
    const [chosen] = file.files;
    if (chosen && !tooLarge(chosen)) read(await chosen.text(), [0, 1]);
    file.value = ""; // so that the same file can be chosen again, once mended
  };
  const use = button("use", "Use these numbers", () => read(text.value, [0, 1]), "Use these numbers");
  const open = button("open", "Open a CSV file", () => file.click(), "Open a CSV file");
  set(null);
  return Object.assign(div("own", text, div("controls", div("control", use, open, file), columns), fault, note), { set });
}
