// Downloads the lesson's notebook, with the reader's code and answers inside.

window.clusterlabNotebook = (() => {
  const link = document.querySelector(".lesson-bar a[download]");
  const writers = [];

  function download(text) {
    const notebook = JSON.parse(text);
    // Jupyter trusts a notebook by its exact content, so one with no work in it goes out as it is.
    const changed = writers.filter((write) => write(notebook.cells)).length > 0;
    offerFile(link.pathname.split("/").pop(), changed ? JSON.stringify(notebook, null, 1) : text, "application/x-ipynb+json");
  }

  // Under file:// a browser forbids fetch, but loads a script. This one hands its text to `download`.
  function request() {
    const onerror = () => alert("The notebook could not be downloaded. Check your connection and try again.");
    document.head.append(element("script", { src: `${link.href}.js`, onerror }));
  }

  link.onclick = (event) => (event.preventDefault(), request());
  // `write(cells)` puts one piece of work into the notebook, and says whether there was any.
  return { download, request, add: (write) => writers.push(write) };
})();
