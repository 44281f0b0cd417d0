// Fields that keep what is typed, and buttons that act once.
import {h} from "./dom.js";
import {draft, setDraft} from "./drafts.js";
import {quiet, warning} from "./parts.js";
import {redraw, state} from "./state.js";

export const field = (label, control) => h("label.field", {key: control.properties.name}, h("span", {}, label), control);

// input is a control whose value is the draft with this key.
export const input = (tag, key, properties, ...children) => h(tag, {
  key, value: draft(key), oninput: ({target}) => setDraft(key, target.value), ...properties,
}, children);

// options takes values, or pairs of a value and its label.
export const options = (entries) => entries.map((entry) => {
  const [value, label = value] = [entry].flat();
  return h("option", {key: value, value}, label);
});

export const checkbox = (label, name, checked, set) => h("label.check", {key: `${name} ${label}`},
  h("input", {type: "checkbox", name, checked, onchange: ({target}) => set(target.checked)}), label);

// toggled is the list with the item, or without it.
export const toggled = (items, item, wanted) => [...items.filter((other) => other !== item), ...wanted ? [item] : []];

// codeEditor is a text area with line numbers. It is as high as its text, so the two cannot scroll apart.
export function codeEditor(name, label, value, set) {
  const lines = value.split("\n").length;
  return h("div.editor", {key: name},
    h("pre", {ariaHidden: true}, Array.from({length: lines}, (_, n) => n + 1).join("\n")),
    h("textarea.code", {name, ariaLabel: label, value, rows: lines + 1, wrap: "off", spellcheck: false, oninput: ({target}) => set(target.value)}));
}

// button does its work, and has outcome(place) say how that went. The work may return {said, warnings}.
// The buttons of one place work one at a time, and the second click of a double click does nothing.
export const button = (place, label, work, {primary = false, disabled = false} = {}) => h(primary ? "button.act.primary" : "button.act", {
  key: label,
  disabled,
  async onclick({detail}) {
    if (detail > 1 || state.outcomes.get(place)?.busy) return;
    state.outcomes.set(place, {busy: true});
    redraw();
    try {
      state.outcomes.set(place, await work() ?? {});
    } catch (error) {
      state.outcomes.set(place, {error});
    }
    redraw();
  },
}, label);

// carefulButton is a button that first says what would be lost, if anything, and does its work only on a second word.
export function carefulButton(place, label, work, {loss, yes, disabled}) {
  const question = `${place} ${label}`;
  function ask(what) {
    state.confirming = what;
    redraw();
  }
  function goOn() {
    ask("");
    return work();
  }
  return [
    button(place, label, () => loss ? ask(question) : goOn(), {disabled}),
    loss && state.confirming === question && h("div.confirm", {}, warning(loss),
      h("div.row", {}, button(place, yes, goOn), h("button", {onclick: () => ask("")}, "Keep it"))),
  ];
}

// attachments is a file chooser whose files are the draft with this key, each as {name, data} in base64.
export function attachments(key) {
  const read = (file) => new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({name: file.name, data: reader.result.slice(reader.result.lastIndexOf(",") + 1)});
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
  async function onchange({target}) {
    const added = await Promise.all([...target.files].map(read));
    target.value = "";
    setDraft(key, [...draft(key, []), ...added]);
  }
  const remove = (file) => setDraft(key, toggled(draft(key, []), file, false));
  return h("div", {key},
    field("Attach files, such as a screenshot or a log", h("input", {type: "file", name: "attach", multiple: true, onchange})),
    draft(key, []).map((file) => quiet(file.name, " ", h("button", {onclick: () => remove(file)}, "Remove"))));
}
