// Ranks the pages in searchindex.js, and shows the best sections of each with an excerpt.

(() => {
  const query = new URLSearchParams(location.search).get("q") ?? "";
  const stemmer = new Stemmer(); // Sphinx's, as are the stopwords.
  const WORD = /[\p{L}\p{N}_]+\+*/gu; // "++" tells k-means++ from K-means.
  const stems = new Map();

  function stem(word) {
    if (!stems.has(word)) {
      const british = word.toLowerCase().replace(/^center/, "centre").replace(/(?<=.{3})iz(?=e|at|ing)/, "is");
      stems.set(word, stemmer.stemWord(british));
    }
    return stems.get(word);
  }

  // "clusterlab.KMeans.fit()" is the name "KMeans.fit". A plain word is a name only if spelled as one.
  const name = query.trim().replace(/^(cl|clusterlab)\./, "").replace(/\(.*\)$/, "");
  const isCode = /[._(]|^K[A-Z]/.test(query);
  const typed = name.replace(/\bk(?=means\+)/i, "k-").match(WORD) ?? [];
  const telling = typed.filter((word) => !stopwords.has(word.toLowerCase()));
  const terms = [...new Set((telling.length ? telling : typed).map(stem))];
  // A long term also finds the words that it begins, as "silh" finds "silhouette".
  const matches = (word, term) => (term.length > 3 && !terms.includes(`${term}++`) && !word.endsWith("+") ? stem(word).startsWith(term) : stem(word) === term);
  const hits = (text, term) => [...text.matchAll(WORD)].filter(([word]) => matches(word, term));
  const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

  const pages = Object.entries(SEARCHED_PAGES).map(([path, sections]) => ({ path, sections }));
  const sections = pages.flatMap((page) => page.sections);
  for (const page of pages) for (const section of page.sections) section.inLesson = page.path.startsWith("notebooks/");
  const areTerms = (words) => `${words?.map(stem)}` === `${terms}`;
  const isQuery = (text) => areTerms(text.match(WORD));
  for (const section of sections) {
    section.inText = terms.map((term) => hits(section.text, term));
    // A title that starts with a term is about it. One that ends with it may only mention it.
    section.inTitle = terms.map((term) => 20 / (10 + (hits(section.title, term)[0]?.index ?? Infinity)));
    section.definition = section.inLesson ? Object.keys(section.bold).find(isQuery) : undefined;
    section.has = terms.map((_, i) => section.inTitle[i] > 0 || section.inText[i].length > 0);
  }
  const entries = (ending) => sections.filter(({ title }) => title.startsWith("cl.") && title.toLowerCase().endsWith(`.${ending.toLowerCase()}`));
  // A method that two classes share is described once, under the first.
  const named = !isCode ? [] : entries(name).length ? entries(name) : entries(name.split(".").pop());
  // As in BM25, a rare term weighs more, and each repetition adds less than the last.
  const weights = terms.map((_, i) => Math.log(1 + sections.length / (1 + sections.filter(({ has }) => has[i]).length)));
  const rarest = weights.indexOf(Math.max(...weights));
  for (const section of sections) {
    section.score = sum(weights.map((weight, i) => weight * (2 * Math.sign(section.inTitle[i]) + Math.log1p(section.inText[i].length))));
    // The section that defines the very term, or the entry of the very name, comes before all others.
    if (section.definition || named.includes(section)) section.score += 1000;
  }
  for (const page of pages) {
    page.best = page.sections.filter((section) => named.includes(section) || (terms.length && section.has.every(Boolean))).sort((a, b) => b.score - a.score).slice(0, 3);
    const inTitle = sum(weights.map((weight, i) => 4 * weight * page.sections[0].inTitle[i]));
    const lessonFirst = page.sections[0].inLesson ? 1.5 : 1;
    page.score = lessonFirst * (inTitle + sum(page.best.map(({ score }, rank) => score / (rank + 1))));
    // A whole lesson on the term beats its first definition. The title's first word is its number.
    if (page.sections[0].inLesson && areTerms(page.sections[0].title.match(WORD).slice(1, terms.length + 1))) page.score += 10_000;
  }

  function excerpt({ text, inText, bold, definition }) {
    const at = definition ? bold[definition] : (inText[rarest]?.[0] ?? inText.flat()[0])?.index ?? 0;
    const start = at < 80 ? 0 : text.lastIndexOf(" ", at - 70) + 1;
    const space = text.indexOf(" ", start + 220);
    const parts = text.slice(start, space < 0 ? undefined : space).split(new RegExp(`(${WORD.source})`, "u"));
    const marked = parts.map((part) => (terms.some((term) => matches(part, term)) ? element("mark", {}, part) : part));
    return element("p", {}, start ? "… " : "", ...marked, space < 0 ? "" : " …");
  }

  function result({ path, sections: [top], best }) {
    // On the page, Sphinx marks these wherever they occur, so a single letter would be everywhere.
    const highlight = encodeURIComponent(telling.filter((word) => word.length > 1).join(" "));
    const link = ({ anchor, title }) => element("a", { href: `${path}?highlight=${highlight}#${anchor}` }, title);
    return element("li", {}, element("h2", {}, link(top)),
      ...best.flatMap((section) => [section === top ? "" : element("h3", {}, link(section)), excerpt(section)]));
  }

  const found = pages.filter(({ best }) => best.length).sort((a, b) => b.score - a.score);
  for (const input of document.querySelectorAll("input[name=q]")) input.value = query;
  document.getElementById("search-results").append(...found.map(result));
  if (query) {
    document.getElementById("search-status").textContent = found.length
      ? `Found on ${found.length} page${found.length > 1 ? "s" : ""}.`
      : "Nothing was found. Try fewer words, or other ones.";
  }
})();
