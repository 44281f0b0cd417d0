// A run as it would be with the plan that the user is editing.
import {hasPassed} from "./parts.js";
import {editedPlan} from "./plan.js";

// asEdited returns the view with the subtasks of the edit, if there is one that can be read.
export function asEdited(view) {
  const {report, proposal} = view;
  const request = proposal && view.requests.find((r) => r.yours);
  const edit = request && editedPlan(`${report.run} ${request.id}`, proposal.draft);
  if (!edit?.changed || !edit.plan) return view;
  const known = (id) => ({status: "pending", attempts: 0, squad: null, ...report.subtasks.find((s) => s.id === id)});
  const subtasks = edit.plan.subtasks.map(({id, title, tier, squad = known(id).squad, depends_on = []}) => ({
    ...known(id), id, title, tier, squad, depends_on,
    waits_for: depends_on.filter((other) => !hasPassed(known(other))),
  }));
  return {...view, plan: edit.plan, report: {...report, subtasks}};
}
