// The Python that answers an element's requests: the kernel that made it or, on the course's site,
// the function `name` of Python in the browser.
function pythonBehind(root, name) {
  const site = name && window.clusterlabPython;
  if (site) return { subscribe: (listener) => site.subscribe(listener), call: (request) => site.call(name, request), load: () => site.load() };
  const kernel = () => window.clusterlabKernels?.get(root.dataset.kernel);
  const message = "This output is not connected to Python. To connect it, open the notebook in JupyterLab and choose Run ▸ Run All Cells.";
  return {
    subscribe(listener) {
      let told = null;
      // The event is for every output's kernel, and only a change of this one's is news.
      const tell = () => {
        const status = kernel() ? "ready" : "unavailable";
        if (status !== told) listener({ status: (told = status), message: kernel() ? "" : message });
      };
      addEventListener("clusterlab-kernels", tell);
      tell();
    },
    call: (request) => kernel()?.(request) ?? Promise.reject(new Error(message)),
  };
}
