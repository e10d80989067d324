// On a phone, a figure's labels are too small to read until it is enlarged.
document.addEventListener("click", ({ target }) => {
  if (target.matches(".cell_output img")) target.classList.toggle("enlarged");
});

// Search marks its words with <span>s, which would break a formula, a stylesheet or a drawing.
for (const node of document.querySelectorAll(".math, article style, svg text")) {
  node.classList.add("nohighlight");
}

// Under file:// a browser ignores `download` and forbids fetch, but it does load a script.
// tools/site.py writes one beside each notebook, which hands its text to saveNotebook.
function saveNotebook(download, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
  Object.assign(document.createElement("a"), { href, download }).click();
}

if (location.protocol === "file:") {
  document.querySelector(".lesson-bar a[download]")?.addEventListener("click", (event) => {
    event.preventDefault();
    const src = `${event.currentTarget.href}.js`;
    document.head.append(Object.assign(document.createElement("script"), { src }));
  });
}
