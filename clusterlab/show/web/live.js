// What the live exhibits share: asking Python, saying how it is doing, and pointing at the picture.
const cause = (error) => error.message.replace(/^ValueError: /, "");

class Live {
  constructor(root, name) {
    Object.assign(this, { root, python: pythonBehind(root, name), turn: 0 });
    this.progress = h("div", { class: "cl-progress", role: "status" });
    this.alert = h("div", { class: "cl-error", role: "alert" });
    this.retry = button("retry", "Try again", () => this.python.load(), "Try again");
    this.node = div("messages", this.alert, this.retry);
  }

  // Calls `listener` with whether Python can be asked, and if not why, now and when that changes.
  watch(listener) {
    this.python.subscribe(({ status, message }) => {
      const before = this.available;
      this.retry.hidden = !(this.status === "loading" && status === "unavailable");
      [this.status, this.available] = [status, status !== "unavailable"];
      this.progress.textContent = status === "loading" ? message : "";
      if (!this.available) this.cancel();
      if (!(before && this.available)) listener(this.available, message);
    });
  }

  // Drops the question that is waiting, and the answer that is on its way.
  cancel() {
    this.next = null;
    this.turn++;
    this.alert.textContent = "";
  }

  // One question is out at a time. Of those asked meanwhile only the last is sent.
  async ask(request, onanswer, onerror = (message) => (this.alert.textContent = message)) {
    this.next = { request, onanswer, onerror };
    if (this.root.ariaBusy === "true") return;
    this.root.ariaBusy = true;
    while (this.next) {
      const [{ request, onanswer, onerror }, turn] = [this.next, this.turn];
      this.next = null;
      const slow = setTimeout(() => (this.progress.textContent ||= "Waiting for Python…"), 1500);
      try {
        const answer = await this.python.call(request);
        this.alert.textContent = "";
        if (turn === this.turn) onanswer(answer);
      } catch (error) {
        if (this.available) onerror(cause(error));
      }
      clearTimeout(slow);
      this.progress.textContent = "";
    }
    this.root.ariaBusy = false;
  }
}

function inside({ viewBox }, [x, y]) {
  return [clamp(x, 0, WIDTH), clamp(y, 0, viewBox.baseVal.height)];
}

function pointer(svg, { clientX, clientY }) {
  const { left, top, width } = svg.getBoundingClientRect();
  return inside(svg, [clientX - left, clientY - top].map((pixels) => (pixels * WIDTH) / width));
}

// Where an arrow key moves a place to, or null for any other key.
function nudged(svg, at, event, distance) {
  const arrow = !modified(event) && ARROWS[event.key];
  if (!arrow) return null;
  event.preventDefault();
  return inside(svg, at.map((value, i) => value + distance * arrow[i]));
}

function nearest(places, to) {
  const gaps = places.map((place) => (place ? gap(place, to) : Infinity));
  return gaps.indexOf(Math.min(...gaps));
}
