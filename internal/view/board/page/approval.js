// A plan that waits for the user, or the planner's questions.
import {act, desk} from "./api.js";
import {field, h, list, quiet} from "./dom.js";

export function approval(run, request, plan) {
  const {outcome, button} = desk();
  const note = h("textarea", {name: "wish", rows: 2});
  const original = JSON.stringify(plan, null, 2);
  const editor = h("textarea.code", {name: "plan", rows: 16, spellcheck: false, value: original});
  const send = (name, text) => act({name, run, request: request.id, text}).then(() => "");
  const cancel = button("Cancel the run", () => send("cancel"));

  if (request.step === "questions") {
    return h("section.card.asking", {}, h("h2", {}, "The planner has questions"), list(plan.questions), field("Your answer", note),
      h("div.row", {}, button("Answer", () => send("revise", note.value), "primary"), cancel), outcome);
  }
  // One button serves both, so that an edit cannot be lost by approving the plan as it was.
  const approve = button("Approve", () => editor.value === original ? send("approve") : send("edit", editor.value), "primary");
  editor.oninput = () => { approve.textContent = editor.value === original ? "Approve" : "Approve as edited"; };
  return h("section.card.asking", {},
    h("h2", {}, "The plan waits for you"),
    plan?.summary && h("p.text", {}, plan.summary),
    h("details", {}, h("summary", {}, "Edit the plan"), field("Subtasks, tiers, dependencies, squads and contract", editor),
      quiet("It is checked whole, and runs as you wrote it, with no second audit.")),
    h("details", {}, h("summary", {}, "Send it back to the planner"), field("What should change", note),
      button("Send back", () => send("revise", note.value))),
    h("div.row", {}, approve, cancel),
    outcome);
}
