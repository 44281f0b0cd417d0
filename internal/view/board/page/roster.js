// The one editor for members, seats, rules, squads and pipelines.
import {desk, get, later, post} from "./api.js";
import {choices, field, h, paint, quiet} from "./dom.js";

const editor = (layer) => later(async () => {
  let file = await get(`roster/${layer}`);
  const {outcome, button} = desk();
  const text = h("textarea.code", {name: "roster", rows: 28, spellcheck: false, value: file.text});
  async function save() {
    file = await post(`roster/${layer}`, {version: file.version, text: text.value});
    const check = await post("actions", {name: "check"});
    return `Saved.\n${check.stdout}${check.stderr}`;
  }
  async function reopen() {
    file = await get(`roster/${layer}`);
    text.value = file.text;
  }
  return [field(file.file, text), h("div.row", {}, button("Check and save", save, "primary"), button("Discard and reopen", reopen)), outcome];
});

export function rosterPage(project) {
  const [tabs, body] = [h("div"), h("div")];
  const editors = {}; // kept, so that a look at the other file loses no edit
  function show(layer) {
    paint(tabs, layer, () => project && choices("File", ["home", "project"], layer, show));
    paint(body, layer, () => editors[layer] ??= editor(layer));
  }
  show("home");
  return [
    h("h1", {}, "Roster"),
    quiet("Members, seats, rules, squads and pipelines. Nothing is saved unless the whole roster is valid."),
    tabs, body,
  ];
}
