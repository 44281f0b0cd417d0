// Editing a plan. The form and the JSON are two views of one text.
import {carefulButton, checkbox, codeEditor, field, options, toggled} from "./controls.js";
import {h} from "./dom.js";
import {draft, setDraft} from "./drafts.js";
import {fold, quiet} from "./parts.js";

const asText = (plan) => JSON.stringify(plan, null, 2);

const isText = (value) => typeof (value ?? "") === "string";
const isList = (value, isItem = isText) => Array.isArray(value ?? []) && (value ?? []).every(isItem);

// read returns undefined for a text that the page cannot draw. The run may still take it, and says why not.
function read(text) {
  try {
    const plan = JSON.parse(text, (_, value) => value ?? undefined);
    const drawable = [plan.summary, plan.integration_test].every(isText) && plan.subtasks.length > 0 &&
      isList(plan.subtasks, (s) => s.id && [s.id, s.title, s.goal, s.test, s.tier].every(isText) && isList(s.acceptance) && isList(s.depends_on)) &&
      isList(plan.contract, (c) => [c.name, c.spec, c.provider].every(isText) && isList(c.consumers)) &&
      isList(plan.squads, (sq) => [sq.id, sq.acceptance].every(isText) && isList(sq.owns));
    return drawable ? plan : undefined;
  } catch {
    return undefined;
  }
}

export function editedPlan(requestKey, original) {
  const key = `${requestKey} plan`;
  const text = draft(key, asText(original));
  return {key, text, plan: read(text), changed: text !== asText(original)};
}

export function planEditor({key, text, plan, changed}) {
  const save = (subtasks) => setDraft(key, asText({...plan, subtasks}));
  return [
    plan ? plan.subtasks.map((subtask) => subtaskForm(subtask, plan.subtasks, save)) : quiet("The form is back once the JSON is a plan again."),
    fold(`${key} json`, "JSON, for all the rest", () => codeEditor("plan", "The plan as JSON", text, (value) => setDraft(key, value)), !plan),
    quiet("An edited plan is checked whole, and runs as you wrote it, with no second audit."),
    changed && h("div.row", {}, carefulButton(key, "Discard my edits", () => setDraft(key), {
      loss: "This drops all your edits of the plan.", yes: "Drop them",
    })),
  ];
}

// without drops a subtask. What waited for it then waits for what it waited for.
const without = (dropped, all) => all.filter((s) => s !== dropped).map((s) => s.depends_on?.includes(dropped.id)
  ? {...s, depends_on: [...new Set([...toggled(s.depends_on, dropped.id, false), ...dropped.depends_on ?? []])]}
  : s);

function subtaskForm(subtask, all, save) {
  const {id, acceptance = [], depends_on: dependencies = []} = subtask;
  const set = (changes) => save(all.map((s) => s === subtask ? {...s, ...changes} : s));
  const control = (tag, name, properties, ...children) =>
    h(tag, {name: `${name}-${id}`, value: subtask[name] ?? "", oninput: ({target}) => set({[name]: target.value}), ...properties}, children);
  const criterion = (value, i) => h("div.row.wide", {},
    h("input", {name: `criterion-${id}`, ariaLabel: `Criterion ${i + 1}`, value, oninput: ({target}) => set({acceptance: acceptance.with(i, target.value)})}),
    h("button", {onclick: ({detail}) => detail < 2 && set({acceptance: acceptance.toSpliced(i, 1)})}, "Remove"));
  return h("fieldset", {key: id},
    h("legend", {}, h("strong", {}, id), " ", subtask.title),
    field("Goal", control("textarea", "goal", {rows: 2})),
    h("div.field", {}, h("span", {}, "Criteria"), acceptance.map(criterion),
      h("div", {}, h("button", {onclick: () => set({acceptance: [...acceptance, ""]})}, "Add a criterion"))),
    h("div.row.wide", {},
      field("Test", control("textarea.code", "test", {rows: 1})),
      field("Tier", control("select", "tier", {value: subtask.tier ?? "default"}, options(["trivial", "default", "hard"])))),
    all.length > 1 && h("p.row", {},
      h("span.quiet", {}, "After"),
      all.filter((s) => s !== subtask).map((other) => checkbox(other.id, `after-${id}`, dependencies.includes(other.id),
        (checked) => set({depends_on: toggled(dependencies, other.id, checked)}))),
      h("button.last", {onclick: ({detail}) => detail < 2 && save(without(subtask, all))}, `Drop ${id}`)));
}
