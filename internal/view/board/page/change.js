// A change, as the board draws it for the HTML report too, with the user's comments at their lines.
import {getElement, runPath} from "./api.js";
import {addComment, commentsOn, dropComments, editComment, marksOn, moveComment, placeOf, walkLines} from "./comments.js";
import {field} from "./controls.js";
import {h, update} from "./dom.js";
import {loaded, quiet} from "./parts.js";
import {keepPlace, show} from "./reader.js";
import {renew} from "./renew.js";
import {address, go, redraw, resource} from "./state.js";

const howToComment = "To comment on a line, click its number, or go down to it from the file's name with the arrow keys and press Enter.";

// changeTab names the tab that has the whole run's change.
export const changeTab = (report) => report.reviewers ? "Change" : "Result";

// change shows a subtask's diff or, for "", the run's.
export function change(view, subtask) {
  const {run, status, caught} = view.report;
  const ended = view.timeline.filter((span) => span.end && (!subtask || span.job === subtask));
  const saves = view.saves.filter((job) => !subtask || job === subtask);
  const typing = document.activeElement.closest(".comment"); // a new diff would take the field from under the user
  const version = typing ? undefined : JSON.stringify([status, ended.length, saves.length, caught]);
  async function load(shown) {
    const marks = marksOn(run, subtask);
    const query = new URLSearchParams({subtask, marks: JSON.stringify(marks)});
    const fresh = await getElement(`${runPath(run)}/change?${query}`);
    marks.forEach(({id}) => moveComment(id, takePlace(fresh, id)));
    return keepPlace(() => renew(shown, fresh));
  }
  const part = subtask ? "jobfile" : "file"; // of the address: a file's path, or a finding's id
  const diff = resource(`change ${subtask}`, version, load);
  return h("div", {key: `change ${subtask}`, onclick: (event) => click(event, run, subtask, part), onkeydown: walkLines},
    loaded(diff, (element) => {
      drawComments(element, run, subtask);
      queueMicrotask(() => reveal(element, address()[part] ?? "", diff.loading)); // once it is in the document
      return [element.querySelector(".file") && quiet(howToComment), element];
    }));
}

const fileAt = (element, path) => element.querySelector(`.file[data-path="${CSS.escape(path)}"]`);

function lineAt(element, {file, line, removed}) {
  const number = removed ? `.removed [data-old="${line}"]` : `[data-new="${line}"]`;
  return fileAt(element, file)?.querySelector(number)?.parentElement;
}

// takePlace returns what a fresh diff says of a comment's place, and takes that word out of the diff.
function takePlace(fresh, id) {
  const mark = fresh.querySelector(`.mark[data-id="${CSS.escape(id)}"]`);
  if (!mark) return {isGone: true};
  mark.remove();
  const [file, line] = [mark.dataset.file, Number(mark.dataset.line)];
  const drawn = line > 0 && lineAt(fresh, {file, line});
  return {file, ...line && {line}, ...drawn && {code: drawn.textContent}};
}

// openFinding leads to a finding in a subtask's diff or, for "", in the run's.
export function openFinding(report, subtask, anchor) {
  delete resource(`change ${subtask}`).value?.dataset.revealed;
  go(subtask ? {job: subtask, tab: "Diff", jobfile: anchor} : {record: changeTab(report), file: anchor});
}

// reveal goes to a file or a finding, once. It waits only for a diff that is already on its way.
function reveal(element, name, isLoading) {
  if (element.dataset.revealed === name) return;
  const target = name && (fileAt(element, name) ?? element.querySelector(`#${CSS.escape(name)}`));
  if (target || !isLoading) element.dataset.revealed = name;
  if (!target) return;
  target.closest("details").open = true;
  target.focus({preventScroll: true});
  show(target, "start");
}

function click(event, run, subtask, part) {
  const {target} = event;
  if (target.matches(".contents a")) {
    event.preventDefault();
    delete target.closest(".change").dataset.revealed;
    go({[part]: target.dataset.path});
  } else if (target.matches(".line i, .whole")) {
    const removed = target.matches(".removed i");
    const line = Number((removed ? target.dataset.old : target.dataset.new) ?? 0);
    const code = line ? target.parentElement.textContent : "";
    const {path: file, commit: on} = target.closest(".file").dataset;
    const id = addComment(run, {subtask, on, file, line, removed, code});
    queueMicrotask(() => document.getElementById(id)?.querySelector("textarea").focus());
  }
}

// drawComments puts a comment whose line is gone at the end of its file, or of the change, and says so.
function drawComments(element, run, subtask) {
  const comments = commentsOn(run, subtask);
  const boxes = new Map([...element.querySelectorAll(".comment")].map((box) => [box.id, box]));
  for (const comment of comments) {
    const box = boxes.get(comment.id) ?? Object.assign(document.createElement("div"), {id: comment.id, className: "comment"});
    const isNew = !boxes.delete(comment.id);
    if (!box.closest(".lines")) {
      const file = fileAt(element, comment.file);
      const line = !comment.isGone && lineAt(element, comment);
      if (line && line.textContent === comment.code) line.after(box);
      else if (isNew && file) file.querySelector(".whole").before(box);
      else if (isNew) element.append(box);
    }
    const isAdrift = comment.line ? !box.closest(".lines") : !box.closest(".file");
    const whereabouts = isAdrift ? `. Its ${comment.line ? "line" : "file"} is gone from this diff.` : "";
    const oninput = ({target}) => editComment(run, comment.id, target.value);
    update(box,
      field(`Your comment on ${placeOf(comment)}${whereabouts}`,
        h("textarea", {name: "comment", rows: 2, value: comment.text, oninput, onblur: () => setTimeout(redraw)})),
      h("button", {onclick: () => dropComments(run, [comment])}, "Remove"));
  }
  boxes.forEach((box) => box.remove());
}
