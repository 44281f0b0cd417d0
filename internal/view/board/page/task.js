// Typing a task, seeing who would take it, and starting it.
import {act, post} from "./api.js";
import {attachments, button, checkbox, field, input, options, toggled} from "./controls.js";
import {h} from "./dom.js";
import {draft, setDraft} from "./drafts.js";
import {outcome} from "./hints.js";
import {fold, list, loaded, problem, quiet} from "./parts.js";
import {resource, state} from "./state.js";

export const manners = [
  ["approve", "Plan it, and wait for my approval"],
  ["through", "Plan it, and go on"],
  ["quick", "Quick: no plan, one executor"],
];

// startRun opens the new run, and shows there what the command warned of.
export async function startRun(action, manner) {
  const {stdout, warnings} = await act({...action, approve: manner === "approve", quick: manner === "quick"});
  const {run, reason} = JSON.parse(stdout);
  if (!run) throw new Error(reason); // there was nothing to review
  state.outcomes.set(run, {warnings});
  location.hash = `#/run/${run}`;
}

const staffing = ({seats, reason, chosen_squads: squads}) => [
  reason && problem(`A run cannot start: ${reason}`),
  h("dl.card", {}, seats.map((seat) => [
    h("dt", {}, seat.seat, seat.judges && ` of ${seat.judges}`),
    h("dd", {}, seat.member || "nobody", seat.reason && h("span.quiet", {}, ` (${seat.reason})`)),
  ])),
  squads?.length > 0 && h("section", {}, h("h2", {}, "Squads"), h("div.card", {}, list(squads))),
];

export function taskPage(project) {
  if (!project) return [h("h1", {}, "New task"), quiet("To start a task, open the board from inside a git repository.")];
  const key = (name) => `${project} ${name}`;
  // A roster that cannot be read has nothing to offer, and the preview and Start then say why.
  const offered = resource("offered", "", () => post("preview", {})).value ?? {};
  const pipelines = Object.keys(offered.pipelines ?? {});
  const pipeline = pipelines.find((name) => name === draft(key("pipeline"))) ?? "";
  const manner = draft(key("manner"), "approve");
  const planned = !pipeline && manner !== "quick";
  const pinned = draft(key("squads"), []);
  const task = {text: draft(key("task")), pipeline, squads: planned ? pinned : []};
  const previewed = {...task, quick: !pipeline && manner === "quick"};
  async function start() {
    await startRun({name: "start", ...task, no_apply: Boolean(draft(key("no apply"))), attachments: draft(key("files"), [])}, pipeline ? "" : manner);
    ["task", "files", "squads"].forEach((name) => setDraft(key(name)));
  }
  return h("div", {key: "task"},
    h("h1", {}, "New task"),
    quiet(`It starts from your files in ${project}, as they are.`),
    field("Task", input("textarea", key("task"), {name: "task", rows: 6})),
    attachments(key("files")),
    h("div.row", {},
      field("How", input("select", key("manner"), {name: "manner", value: manner, disabled: pipeline !== ""}, options(manners))),
      pipelines.length > 0 && field("Pipeline", input("select", key("pipeline"), {name: "pipeline", value: pipeline}, options([["", "none"], ...pipelines])))),
    h("p", {}, checkbox("Leave the result on its branch", "no_apply", Boolean(draft(key("no apply"))), (checked) => setDraft(key("no apply"), checked))),
    planned && offered.squads?.length > 0 && fold("squads", pinned.length > 0 ? `Pin squads: ${pinned.join(", ")}` : "Pin squads", () =>
      h("p.row", {}, offered.squads.map((id) => checkbox(id, "squad", pinned.includes(id), (checked) => setDraft(key("squads"), toggled(pinned, id, checked)))))),
    fold("preview", "Preview staffing", () => loaded(resource("preview", JSON.stringify(previewed), () => post("preview", previewed)), staffing)),
    h("p", {}, button("task", "Start", start, {primary: true})),
    outcome("task", task.text, pipeline, manner, draft(key("squads")), draft(key("files"))));
}
