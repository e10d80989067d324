// Makes every page readable on a phone and usable by keyboard.

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function button(text, onclick, className = "button") {
  return element("button", { type: "button", className, onclick }, text);
}

function offerFile(name, text, type) {
  element("a", { href: URL.createObjectURL(new Blob([text], { type })), download: name }).click();
}

// Search marks its words with <span>s, which would break a formula, a stylesheet or a drawing.
for (const node of document.querySelectorAll(".math, article style, svg text")) {
  node.classList.add("nohighlight");
}

// The theme opens its two drawers with <label>s, which no key can reach.
for (const [id, selector, name] of [["__navigation", ".sidebar-drawer", "Menu"], ["__toc", ".toc-drawer", "On this page"]]) {
  const checkbox = document.getElementById(id);
  const drawer = document.querySelector(selector);
  const buttons = [...document.querySelectorAll(`label[for="${id}"]:not(.overlay)`)].map((label) => {
    const properties = { type: "button", className: label.className, ariaLabel: name, ariaExpanded: false };
    const button = element("button", { ...properties, onclick: () => setOpen(!checkbox.checked) }, ...label.childNodes);
    label.replaceWith(button);
    return button;
  });
  const setOpen = (open) => {
    checkbox.checked = open;
    for (const button of buttons) button.ariaExpanded = open;
    if (open) drawer.querySelector("a").focus({ preventScroll: true });
  };
  drawer.ariaLabel = name;
  checkbox.onchange = () => setOpen(checkbox.checked);
  drawer.addEventListener("click", ({ target }) => target.closest("a") && setOpen(false));
  document.addEventListener("focusin", ({ target }) => {
    if (!drawer.contains(target) && !buttons.includes(target)) setOpen(false);
  });
  document.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape" || !checkbox.checked) return;
    setOpen(false);
    buttons.find((button) => button.offsetParent)?.focus();
  });
}

// On a phone, a figure's labels are too small to read. The class is on the output, as controls replace the image.
for (const output of document.querySelectorAll("article .cell_output:has(img, .cl-control)")) {
  const toggle = () => (enlarge.textContent = output.classList.toggle("enlarged") ? "Shrink figure" : "Enlarge figure");
  const enlarge = button("Enlarge figure", toggle, "button enlarge");
  output.addEventListener("click", ({ target }) => target.matches("img") && enlarge.offsetParent && toggle());
  output.append(enlarge);
}

// Whatever is too wide for the page fades at the edge that hides more, and scrolls by arrow keys.
{
  const markEdges = (node) => {
    const hidden = node.scrollWidth - node.clientWidth;
    const scrolls = hidden > 1 && getComputedStyle(node).overflowX === "auto";
    if (!scrolls && !node.matches(".more-left, .more-right")) return;
    node.classList.toggle("more-left", scrolls && node.scrollLeft > 0.5);
    node.classList.toggle("more-right", scrolls && node.scrollLeft < hidden - 1);
    // In a grid or a flex box, the hint would take the place of an item.
    node.classList.toggle("scroll-hint", scrolls && node.matches("div") && getComputedStyle(node).display === "block");
    if (scrolls) node.tabIndex = 0;
    else node.removeAttribute("tabindex");
  };
  const article = document.querySelector("article");
  const markAll = () => article.querySelectorAll("div, pre").forEach(markEdges);
  new ResizeObserver(markAll).observe(article);
  addEventListener("load", async () => {
    await window.MathJax?.startup?.promise;
    for (const formula of article.querySelectorAll("div.math mjx-container > svg[width$=ex]")) {
      formula.style.minWidth = `calc(0.7 * ${formula.getAttribute("width")})`; // still legible
    }
    markAll();
  });
  article.addEventListener("scroll", ({ target }) => markEdges(target), true);
}

// For screen readers: myst-nb's label hides a fold's own words, Sphinx gives the menu's headings
// no level, and many tables have an empty header.
for (const summary of document.querySelectorAll(".cell summary")) summary.removeAttribute("aria-label");
for (const caption of document.querySelectorAll(".caption[role=heading]")) caption.ariaLevel = 2;
for (const header of document.querySelectorAll("article th")) {
  if (!header.textContent.trim() && !header.querySelector("svg, img")) header.replaceWith(element("td", { colSpan: header.colSpan, rowSpan: header.rowSpan }));
}
// The theme leaves this link, which appears on scrolling up, outside every landmark.
for (const link of document.querySelectorAll(".back-to-top")) {
  const landmark = element("nav", { ariaLabel: "Back to top" });
  link.before(landmark);
  landmark.append(link);
}
