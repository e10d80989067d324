// The browser's end of control.py and upload.py.
const PART_BYTES = 2e6;
const STYLE = `
.cl-table-control [hidden] { display: none !important; }
.cl-table-control .cl-rows { max-height: 24em; overflow: auto; }
.cl-table-control .cl-form :is(td, th) { text-align: left; }
.cl-table-control .cl-form table { margin: 0.4em 0; table-layout: auto; }
.cl-table-control [role=status] { font-style: italic; }
.cl-table-control label { margin-right: 1.5em; }
.cl-table-control :is(select, button) { min-height: 26px; font: inherit; }
.cl-table-control code { display: block; max-height: 8em; overflow: auto; margin: 0.4em 0; padding: 0.4em; white-space: pre-wrap; user-select: all; }
.cl-table-control [aria-busy=true] .cl-form ~ * { opacity: 0.45; }`;
const root = ownElement(".cl-table-control");
const python = pythonBehind(root);
const report = root.querySelector("div");
const limit = Number(root.dataset.limit);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const line = element("p", { role: "status" });
const input = element("input", { type: "file", accept: ".csv,.tsv,.txt,.xlsx", onchange: upload });
const downloads = element("p", { hidden: true },
  element("button", { onclick: () => download("table") }, "Download the table with its clusters"), " ",
  element("button", { onclick: () => download("report") }, "Download the report"));
const top = element("div", {}, element("p", {}, element("label", {}, "Table to cluster: ", input)), downloads);
root.prepend(element("style", {}, STYLE), ...(limit ? [top] : []));

let view = JSON.parse(root.dataset.view);
let [ready, busy, waiting] = [false, false, []];
let resting = limit ? "Choose a CSV, TSV or xlsx file." : "Change a role, a scale or K to see the new report.";

function menu(label, column, field, value, choices) {
  const change = waiting.findLast((other) => other[0] === column && other[1] === field);
  const options = choices.map(([choice, text]) => element("option", { selected: choice === (change ? change[2] : value) }, text));
  const onchange = ({ target }) => revise([column, field, choices[target.selectedIndex][0]]);
  return element("select", { ariaLabel: label, onchange }, ...options);
}

function form() {
  const named = (choices) => [...new Set(choices)].map((choice) => [choice, String(choice)]);
  const rows = view.columns.map(([name, role, scale, why]) => element("tr", {},
    element("th", { scope: "row" }, name),
    element("td", {}, menu(`Role of ${name}`, name, "role", role, named(["used", "compared", "ignored"]))),
    element("td", {}, role === "used" ? menu(`Scale of ${name}`, name, "scale", scale, named(["linear", "log", "category", scale])) : scale),
    element("td", {}, why)));
  const head = element("tr", {}, ...["column", "role", "scale", "why"].map((text) => element("th", {}, text)));
  const isGower = view.columns.some(([, role, scale]) => role === "used" && ["category", "ordered"].includes(scale));
  const call = element("code", {}, view.call);
  const copy = async ({ target }) => {
    getSelection().selectAllChildren(call);
    target.textContent = await navigator.clipboard?.writeText(view.call).then(() => "Copied", () => null) ?? "Press Ctrl+C";
  };
  return element("div", { className: "cl-form" },
    element("div", { className: "cl-rows" }, element("table", {}, element("thead", {}, head), element("tbody", {}, ...rows))),
    element("p", {},
      element("label", {}, "K ", menu("K", null, "k", view.k, [[null, "automatic"], ...named(view.ks)])),
      element("label", { hidden: isGower }, "Numbers ", menu("Numbers", null, "scale", view.scale, [[true, "standardised"], [false, "in their own units"]])),
      element("button", { onclick: copy }, "Copy the call")),
    call, line);
}

// The form stands in for the plain table of columns while there is a kernel to answer it.
function draw(html) {
  const focused = report.contains(document.activeElement) && document.activeElement.ariaLabel;
  const scrolled = report.querySelector(".cl-rows")?.scrollTop;
  if (html !== undefined) report.innerHTML = html;
  report.querySelector(".cl-form")?.remove();
  const table = report.querySelector(".cl-table");
  if (table) table.hidden = ready;
  input.disabled = !ready || busy;
  downloads.hidden = !(ready && table);
  if (!(ready && table)) return void top.append(line);
  table.after(form());
  report.querySelector(".cl-rows").scrollTop = scrolled;
  [...report.querySelectorAll("select")].find((select) => select.ariaLabel === focused)?.focus({ preventScroll: true });
}

python.subscribe(({ status, message }) => {
  ready = status === "ready";
  line.textContent = ready ? resting : message + (report.firstChild ? " Then upload the file again to save this report." : "");
  draw();
});

// Do one job at a time, and put the cause of any failure on the status line.
async function attempt(doing, failure, job) {
  [busy, input.disabled, line.textContent, report.ariaBusy] = [true, true, doing, "true"];
  let html;
  try {
    html = await job();
    line.textContent = resting;
  } catch (error) {
    waiting = [];
    if (ready) line.textContent = `${failure} ${error.message.replace(/^ValueError: /, "")}`;
  }
  [busy, report.ariaBusy] = [false, "false"];
  draw(html);
  if (waiting.length) revise();
}

function revise(...changes) {
  waiting.push(...changes);
  if (busy) return;
  attempt("Clustering...", "Not changed.", async () => {
    view = await python.call({ changes: waiting.splice(0) });
    if (!limit) resting = "The notebook does not store this new report. To keep it, run this call in a cell.";
    return view.html;
  });
}

const base64 = (blob) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1]);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });

function upload() {
  const [file] = input.files;
  if (!file) return;
  draw("");
  attempt("", `No report for ${file.name}.`, async () => {
    input.value = ""; // so that the same file can be chosen again, once mended
    if (file.size > limit) throw new Error(`An upload may have ${limit / 1e6} MB. Pass the file's path to cl.cluster_table.`);
    await python.call({ start: file.name });
    for (let at = 0; at < file.size; at += PART_BYTES) {
      line.textContent = `Sending ${file.name}: ${Math.round((100 * at) / file.size)}%`;
      await python.call({ part: await base64(file.slice(at, at + PART_BYTES)) });
    }
    line.textContent = `Clustering ${file.name}...`;
    view = await python.call({});
    resting = "Download what you want to keep: the notebook does not store this report. The call repeats it if the file is beside the notebook.";
    return view.html;
  });
}

function download(save) {
  if (busy) return;
  attempt("Saving...", "Not saved.", async () => {
    const { name, content } = await python.call({ save });
    const bytes = await (await fetch(`data:application/octet-stream;base64,${content}`)).blob();
    const href = URL.createObjectURL(bytes);
    element("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}
