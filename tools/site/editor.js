// A small Python editor. runtime.py bundles this file with CodeMirror. Its colours are in cells.css.
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

export function create({ parent, source, label, describedBy, onChange, onRun }) {
  // Tab passes through the page until the reader clicks or types here, and again after Escape.
  const tabLeaves = (leaves) => () => void view.setTabFocusMode(leaves);
  const run = () => (onRun(), true);
  const view = new EditorView({
    parent,
    doc: source,
    extensions: [
      keymap.of([
        { key: "Shift-Enter", run },
        { key: "Mod-Enter", run },
        { key: "Escape", run: tabLeaves(true) },
        indentWithTab,
        ...defaultKeymap,
        ...historyKeymap,
      ]),
      EditorView.domEventObservers({ pointerdown: tabLeaves(false), beforeinput: tabLeaves(false), blur: tabLeaves(true) }),
      EditorView.updateListener.of(({ docChanged }) => {
        if (!docChanged) return;
        if (view.hasFocus) view.setTabFocusMode(false);
        onChange();
      }),
      EditorView.contentAttributes.of({ "aria-label": label, "aria-describedby": describedBy, tabindex: 0 }),
      EditorView.lineWrapping,
      pythonLanguage,
      syntaxHighlighting(classHighlighter),
      indentUnit.of("    "),
      indentOnInput(),
      bracketMatching(),
      lineNumbers(),
      history(),
    ],
  });
  view.setTabFocusMode(true);
  return {
    get source() {
      return view.state.doc.toString();
    },
    set source(insert) {
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert } });
    },
  };
}
