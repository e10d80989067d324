// Where the reader gives the playground a table, and picks two of its columns. Python reads it.
const LARGEST_TABLE = 2e6; // bytes

function ownNumbers(python, onpoints, ontype) {
  const text = h("textarea", { rows: 4, oninput: ontype, wrap: "off", spellcheck: false, autocomplete: "off", "aria-label": "Your numbers", placeholder: "Paste rows from a spreadsheet, or type one point on each line:\n1.5 20\n2 31" });
  const file = h("input", { type: "file", accept: ".csv,.tsv,.txt", hidden: "" });
  const standardise = h("input", { type: "checkbox", autocomplete: "off", onchange: () => read() });
  const axes = [0, 1].map(() => h("select", { onchange: () => read() }));
  const [note, fault] = [div("note"), h("div", { class: "cl-error", role: "alert" })];
  const columns = div("control", ...["across", "up"].map((name, i) => h("label", {}, name, axes[i])), h("label", {}, standardise, "standardise"));
  const tooLarge = ({ size }) => size > LARGEST_TABLE && (fault.textContent = `The playground reads at most ${LARGEST_TABLE / 1e6} MB. For a larger table, see cl.cluster_table.`);
  let [table, resets] = [null, 0]; // The table is the one whose points are on show.

  async function read(source = table.text, chosen = axes.map((axis) => axis.selectedIndex)) {
    if (tooLarge(new Blob([source]))) return;
    const [request, before] = [{ text: source, columns: chosen, standardise: standardise.checked }, resets];
    try {
      const { X, window, names, note } = await python.call(request);
      if (resets !== before) return;
      show({ ...request, names, note });
      onpoints(X, window);
    } catch (error) {
      if (table) setColumns();
      fault.textContent = cause(error);
    }
  }

  function setColumns() {
    axes.forEach((axis, i) => axis.replaceChildren(...table.names.map((name, at) => new Option(name, at, false, at === table.columns[i]))));
    standardise.checked = table.standardise;
  }

  function show(to, typed = to?.text ?? "") {
    table = to;
    [text.value, note.textContent, fault.textContent, columns.hidden] = [typed, table?.note ?? "", "", !table];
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
  return Object.assign(div("own", text, div("controls", div("control", use, open, file), columns), fault, note), {
    get: () => (table || text.value ? { table, typed: text.value === table?.text ? undefined : text.value } : null),
    set: (work) => (resets++, show(work?.table ?? null, work?.typed)),
  });
}
