// A plan that waits for the user, the planner's questions, or a stage that asks before it runs.
import {act} from "./api.js";
import {button, carefulButton, field, input} from "./controls.js";
import {h} from "./dom.js";
import {draft, setDraft} from "./drafts.js";
import {outcome} from "./hints.js";
import {fold, list, quiet, titled, warning} from "./parts.js";
import {editedPlan, planEditor} from "./plan.js";
import {clause} from "./record.js";

export function approval(view, request) {
  const {run} = view.report;
  const key = `${run} ${request.id}`;
  const note = `${run} wish`;
  const edit = view.proposal && editedPlan(key, view.proposal.draft);
  const edited = edit?.changed ? edit.text : "";
  async function reply(name, more) {
    await act({name, run, request: request.id, ...more});
    if (edited) setDraft(edit.key);
  }
  // Either answer takes both the edit and the note along, so that neither can be lost by pressing the other button.
  const answer = (name) => async () => {
    await reply(name, {text: draft(note), plan: edited});
    setDraft(note);
  };
  const cancel = carefulButton(key, "Cancel the run", () => reply("cancel"), {
    loss: edited && "This drops your edit of the plan. A resume shows the plan without it.", yes: "Drop it, and cancel",
  });
  const card = (title, body, ...buttons) => h("section.card.asking", {key}, h("h2", {}, title), body,
    h("div.row", {}, buttons, cancel), outcome(key, edited, !draft(note).trim()));

  if (request.step === "questions") {
    return card("The planner has questions",
      [list(view.proposal.draft.questions), field("Your answer", input("textarea", note, {name: "wish", rows: 2}))],
      button(key, "Answer", answer("revise"), {primary: true}));
  }
  if (!view.proposal) {
    return card("The next stage asks before it runs", h("p.text", {}, request.text),
      button(key, "Approve", () => reply("approve"), {primary: true}));
  }
  return card("The plan waits for you",
    [
      terms(view.proposal, edit),
      fold(`${key} editor`, "Edit the plan", () => planEditor(edit), edit.changed),
      field("A note: for the planner if you send the plan back, and for the executors and verifiers if you approve it",
        input("textarea", note, {name: "wish", rows: 2})),
    ],
    button(key, edit.changed ? "Approve as edited" : "Approve", answer("approve"), {primary: true}),
    button(key, edit.changed ? "Send back with the edit" : "Send back", answer("revise")));
}

// terms are what the user agrees to besides the subtasks. They follow an edit, as far as it can be read.
function terms(proposal, edit) {
  if (!edit.plan) return warning("The page cannot read your JSON, so it cannot list the commands that would run.");
  const plan = edit.changed ? edit.plan : proposal.routed;
  const squads = edit.changed && edit.plan.squads?.length ? edit.plan.squads : proposal.squads;
  const commands = [
    ...(proposal.setup ?? []).map((command) => [command, "setup"]),
    ...plan.subtasks.map((s) => [s.test, `the test of ${s.id}`]),
    ...squads.map((sq) => [sq.acceptance, `the acceptance of ${sq.id}`]),
    [plan.integration_test, "on the merged whole"],
    ...(proposal.gates ?? []).map((command) => [command, "the project's gate"]),
  ].filter(([command]) => command);
  return h("div.terms", {},
    plan.summary && h("p.text", {}, plan.summary),
    proposal.contested && warning(proposal.contested),
    titled("Squads", squads.map((sq) => [h("strong", {}, sq.id), " owns ", h("code", {}, sq.owns?.join(", "))])),
    titled("How the plan is laid out over them", edit.changed ? [] : proposal.notes),
    titled("The contract, which is frozen once you approve", plan.contract?.map(clause)),
    titled("Commands that will run", commands.map(([command, what]) => [h("code", {}, command), h("span.quiet", {}, ` · ${what}`)])) ||
      quiet("No command will run, so nothing tests this work."));
}
