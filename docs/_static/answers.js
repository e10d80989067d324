// Reads a typed answer as a person means it, and judges it.

const clusterlabAnswers = (() => {
  const DECIMAL = /^(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/i;
  const GROUPED = /^[1-9]\d{0,2}([, ])\d{3}(\1\d{3})*(\.\d*)?$/;

  // The numbers that digits may mean: "1,250" is 1250 in English and 1.25 in German.
  function decimals(text) {
    const forms = [GROUPED.test(text) && text.replace(/[, ]/g, ""), DECIMAL.test(text) && text.replace(",", ".")];
    return forms.filter(Boolean).map(Number);
  }

  function magnitudes(text) {
    const [, whole = 0, above, below] = text.match(/^(?:(\d+) (?=\d+ ?\/ ?\d+$))?(.+?) ?\/ ?(.+)$/) ?? [];
    if (!below) return decimals(text);
    return decimals(above).flatMap((top) => decimals(below).map((bottom) => Number(whole) + top / bottom));
  }

  // Every number that a text may mean, as "S = −4½" means -4.5.
  function readings(text) {
    const plain = text.replace(/[¼-¾⅐-⅞]/g, (fraction) => ` ${fraction.normalize("NFKD")}`).replaceAll("⁄", "/")
      .replace(/[−–]/g, "-").replace(/\s+/g, " ").replace(/^ ?(\p{L}[^=≈]*)?[=≈]/u, "").replace(/% ?$/, "").trim();
    const [, sign, digits] = plain.match(/^([-+]?) ?(.*)$/);
    return magnitudes(digits).map((size) => (sign === "-" ? -size : size)).filter(Number.isFinite);
  }

  function numberField(right, exact) {
    const [target] = readings(right);
    const places = right.match(/\.(\d+)/)?.[1].length ?? 0;
    const percent = right.endsWith("%");
    exact ??= !places && !percent;
    // In units of the last place shown. A half rounds away from zero, so 0.55 is not 0.5.
    const rounded = (value) => Math.sign(value) * Math.round(Math.abs(value) * 10 ** places + 1e-9);
    const isRight = (value) => (exact ? Math.abs(value - target) < 1e-9 : rounded(value) === rounded(target));
    const judge = (text) => {
      let values = readings(text);
      if (!values.length) return [false, /\d[\s,;]+[-−]?\d/.test(text) ? "One number, please." : "Type a number, such as 2.5 or 7/3."];
      if (text.includes("%") && !percent) values = values.map((value) => value / 100);
      if (!text.includes("%") && percent) values.push(values[0] * 100);
      return [values.some(isRight)];
    };
    const precision = places ? `to ${places} decimal place${places > 1 ? "s" : ""}` : "to a whole number";
    return { judge, hint: [percent && "in percent", !exact && precision].filter(Boolean).join(", ") };
  }

  function textField(right) {
    const plain = (text) => text.replace(/\s/g, "").toLowerCase();
    return { judge: (text) => [plain(text) === plain(right)] };
  }

  // `judge(text)` gives whether it is right, and advice if it cannot be read. `exact` may be unknown.
  return { textField, field: (right, exact) => (readings(right).length ? numberField(right, exact) : textField(right)) };
})();
