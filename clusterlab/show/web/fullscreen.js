// Enlarges an exhibit as a whole, text and all. As a popover it rises above any page, and it fills
// at least the window where the screen is refused, as on an iPhone.
async function fillScreen(root, onchange) {
  const fit = () => (root.style.scale = Math.min(innerWidth / root.offsetWidth, innerHeight / root.offsetHeight));
  const [resized, listeners, home] = [new ResizeObserver(fit), new AbortController(), root.parentNode];
  const until = { signal: listeners.signal };
  home.style.minHeight = `${home.offsetHeight}px`; // The page behind keeps its layout.
  await document.documentElement.requestFullscreen?.().catch(() => {});
  root.popover = "manual";
  root.showPopover();
  resized.observe(root);
  const leave = () => {
    listeners.abort();
    resized.disconnect();
    root.popover = null;
    root.style.scale = home.style.minHeight = "";
    if (document.fullscreenElement) document.exitFullscreen();
    onchange(null);
  };
  addEventListener("resize", fit, until);
  addEventListener("keydown", (event) => event.key === "Escape" && (event.stopPropagation(), leave()), { ...until, capture: true });
  document.addEventListener("fullscreenchange", () => document.fullscreenElement || leave(), until);
  onchange(leave);
}
