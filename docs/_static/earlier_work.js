// Shows saved code and answers whose cell or question is no longer in this lesson.

(() => {
  const work = clusterlabWork;
  const inLesson = new Set([...document.querySelectorAll("article [data-work]")].map((node) => node.dataset.work));
  // Any other key with a colon is an exhibit's.
  const earlier = work.all().filter(({ page, key }) => page === work.page && /^answer:|^[^:]*$/.test(key) && !inLesson.has(key));
  if (!earlier.length) return;
  const shown = ({ key, value }) => {
    const question = key.match(/^answer:(.*):\d+$/s)?.[1];
    return question ? element("p", {}, `${question}: `, element("code", {}, value)) : element("pre", {}, value);
  };
  document.querySelector(".backup").append(element("details", { className: "earlier-work" },
    element("summary", {}, "Your work on an earlier version of this lesson"), ...earlier.map(shown)));
})();
