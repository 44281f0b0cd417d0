// A change, as the board draws it for the HTML report too, with the user's comments at their lines.
import {getElement, runPath} from "./api.js";
import {addComment, commentsOn, dropComments, editComment, placeOf, walkLines} from "./comments.js";
import {field} from "./controls.js";
import {h, update} from "./dom.js";
import {loaded, quiet} from "./parts.js";
import {address, go, redraw, resource} from "./state.js";

const lineHeight = 19;
const howToComment = "To comment on a line, click its number, or go down to it from the file's name with the arrow keys and press Enter.";

// change shows a subtask's diff or, for "", the run's.
export function change(view, subtask) {
  const {run, status, caught} = view.report;
  const ended = view.timeline.filter((span) => span.end && (!subtask || span.job === subtask));
  const typing = document.activeElement.closest(".comment"); // a new diff would take the field from under the user
  const version = typing ? undefined : JSON.stringify([status, ended.length, caught]);
  const load = async (shown) => renew(shown, await getElement(`${runPath(run)}/change?${new URLSearchParams({subtask})}`));
  const part = subtask ? "jobfile" : "file"; // of the address
  return h("div", {key: `change ${subtask}`, onclick: (event) => click(event, run, subtask, part), onkeydown: walkLines},
    loaded(resource(`change ${subtask}`, version, load), (element) => {
      drawComments(element, run, subtask);
      queueMicrotask(() => reveal(element, address()[part])); // once it is in the document
      return [element.querySelector(".file") && quiet(howToComment), element];
    }));
}

const fileAt = (element, path) => element.querySelector(`.file[data-path="${CSS.escape(path)}"]`);

// renew keeps each file that is as it was, so that the reader keeps their place in it.
function renew(shown, fresh) {
  const [contents, ...files] = fresh.children;
  const old = new Map([...shown?.querySelectorAll(".file") ?? []].map((file) => [file.dataset.digest, file]));
  const kept = files.map((file) => {
    const same = old.get(file.dataset.digest);
    old.delete(file.dataset.digest);
    if (same) return same;
    const lines = file.querySelector(".lines");
    lines.style.containIntrinsicHeight = `auto ${file.dataset.lines * lineHeight}px`;
    file.append(Object.assign(document.createElement("button"), {className: "whole", textContent: "Comment on this file"}));
    return file;
  });
  if (!shown) return fresh;
  update(shown, shown.firstElementChild.textContent === contents.textContent ? shown.firstElementChild : contents, kept);
  return shown;
}

function reveal(element, path) {
  if (element.dataset.revealed === (path ?? "")) return;
  element.dataset.revealed = path ?? "";
  const file = path && fileAt(element, path);
  if (!file) return;
  file.open = true;
  file.scrollIntoView();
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
    const id = addComment(run, {subtask, file: target.closest(".file").dataset.path, line, removed, code});
    queueMicrotask(() => document.getElementById(id)?.querySelector("textarea").focus());
  }
}

// drawComments puts a comment at the end of its file, or of the change, when its line is no longer there as it was.
function drawComments(element, run, subtask) {
  const comments = commentsOn(run, subtask);
  const boxes = new Map([...element.querySelectorAll(".comment")].map((box) => [box.id, box]));
  for (const comment of comments) {
    const box = boxes.get(comment.id) ?? Object.assign(document.createElement("div"), {id: comment.id, className: "comment"});
    if (!boxes.delete(comment.id)) {
      const file = fileAt(element, comment.file);
      const number = comment.removed ? `.removed [data-old="${comment.line}"]` : `[data-new="${comment.line}"]`;
      const line = file?.querySelector(number)?.parentElement;
      if (line?.textContent === comment.code) line.after(box);
      else if (file) file.querySelector(".whole").before(box);
      else element.append(box);
    }
    const oninput = ({target}) => editComment(run, comment.id, target.value);
    update(box,
      field(`Your comment on ${placeOf(comment)}`, h("textarea", {name: "comment", rows: 2, value: comment.text, oninput, onblur: () => setTimeout(redraw)})),
      h("button", {onclick: () => dropComments(run, [comment])}, "Remove"));
  }
  boxes.forEach((box) => box.remove());
}
