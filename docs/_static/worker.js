// Loads Pyodide from the site's own files, then passes each request to page_kernel.py.

const FOLDER = new URL("python/", import.meta.url);
const LONGEST_SILENCE = 60_000; // milliseconds without a byte, after which a download has failed
const tell = (kind, content) => postMessage([kind, content]);

function fail(error) {
  console.warn(error);
  tell("failed");
}

async function get(name) {
  // Revalidating keeps a cached library from meeting the pages of a newer one.
  const response = await fetch(new URL(name, FOLDER), { cache: "no-cache" });
  if (!response.ok) throw new Error(`${name}: HTTP ${response.status}`);
  return response;
}

// Pyodide shows no progress and waits for ever after a bad download, so we fetch its files for it.
async function download(sizes) {
  const total = Object.values(sizes).reduce((sum, size) => sum + size);
  let received = 0, shown = 0;
  const counter = () => new TransformStream({
    transform(chunk, stream) {
      expectBytes();
      received += chunk.length;
      const percent = 10 * Math.floor((10 * received) / total);
      if (percent > shown) tell("progress", `Downloading Python: ${(shown = percent)}%`);
      stream.enqueue(chunk);
    },
  });
  return Object.fromEntries(await Promise.all(Object.entries(sizes).map(async ([name, size]) => {
    const bytes = await new Response((await get(name)).body.pipeThrough(counter())).arrayBuffer();
    if (bytes.byteLength !== size) throw new Error(`${name}: ${bytes.byteLength} bytes of ${size}`);
    return [name, bytes];
  })));
}

let silence;
function expectBytes() {
  clearTimeout(silence);
  silence = setTimeout(fail, LONGEST_SILENCE, "The download stalled.");
}

async function start() {
  expectBytes();
  const { sizes, lock } = await (await get("manifest.json")).json();
  const [files, { loadPyodide }] = await Promise.all([
    download(sizes),
    import(new URL("pyodide.mjs", FOLDER)),
    import(new URL("pyodide.asm.mjs", FOLDER)),
  ]);
  clearTimeout(silence);
  tell("progress", "Starting Python…");
  self.fetch = async (url) => new Response(files[String(url).split("/").pop()]);
  // Pyodide only logs a failure here, as in a browser too old for its WebAssembly.
  WebAssembly.instantiateStreaming = (_, imports) => WebAssembly.instantiate(files["pyodide.asm.wasm"], imports).catch(fail);
  const pyodide = await loadPyodide({
    indexURL: FOLDER.href,
    packageBaseUrl: FOLDER.href,
    lockFileContents: lock,
    env: { CLUSTERLAB_QUIET: "1" },
    stdin: () => null,
  });
  delete self.fetch;
  pyodide.unpackArchive(files["packages.zip"], "zip", { extractDir: pyodide.runPython("import site; site.getsitepackages()[0]") });
  const { call } = pyodide.pyimport("tools.site.page_kernel");
  tell("ready");
  return call;
}

const started = start().catch(fail);

onmessage = async ({ data: request }) => {
  const call = await started;
  if (!call) return;
  try {
    tell("returned", call(request, (text) => tell("printed", text)));
  } catch (error) {
    console.warn(error);
    if (error.name === "PythonError") tell("raised", error.message.trim().split("\n").at(-1));
    else tell("crashed");
  }
};
