// The one editor for members, seats, rules, squads and pipelines.
import {get, post} from "./api.js";
import {button, carefulButton, codeEditor} from "./controls.js";
import {h} from "./dom.js";
import {draft, setDraft} from "./drafts.js";
import {outcome} from "./hints.js";
import {choices, loaded, quiet} from "./parts.js";
import {address, forgetResources, go, resource} from "./state.js";

// An edit remembers the version that it began from, so that it never overwrites a later one.
function editor(layer, file) {
  const key = `roster ${file.file}`;
  const edit = draft(key, file);
  const earlier = draft(`${key} earlier`);
  const type = (text) => setDraft(key, text === file.text ? undefined : {version: edit.version, text});
  function reopen() {
    forgetResources();
    setDraft(key);
  }
  async function save() {
    const saved = await post(`roster/${layer}`, {version: edit.version, text: edit.text});
    setDraft(`${key} earlier`, file.text);
    reopen();
    const check = await post("actions", {name: "check"});
    return {
      said: `Saved.${saved.earlier && ` The earlier text is kept in ${saved.earlier}.`}\n${check.stdout}`.trim(),
      warnings: [...check.warnings, check.message].filter(Boolean),
    };
  }
  return [
    quiet(file.file, edit.text !== file.text && " (not saved)"),
    h("div.row.actions", {},
      button(layer, "Check and save", save, {primary: true}),
      carefulButton(layer, "Discard and reopen", reopen, {
        loss: edit.text !== file.text && "This drops your edit, which is not saved.", yes: "Drop it, and reopen",
      }),
      earlier && edit.text === file.text && h("button", {onclick: () => type(earlier)}, "Bring the earlier text back")),
    outcome(layer, edit.text),
    codeEditor("roster", file.file, edit.text, type),
  ];
}

export function rosterPage(project) {
  const layer = project && address().file === "project" ? "project" : "home";
  return h("div", {key: "roster"},
    h("h1", {}, "Roster"),
    quiet("Members, seats, rules, squads and pipelines. Nothing is saved unless the whole roster is valid, and could staff a run."),
    project && choices("File", ["home", "project"], layer, (file) => go({file})),
    h("div", {key: layer}, loaded(resource(layer, "", () => get(`roster/${layer}`)), (file) => editor(layer, file))));
}
