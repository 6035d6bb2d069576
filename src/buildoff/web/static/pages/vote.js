// Voting on two voxel builds.

import { link, loadBuild, Viewer } from "../viewer/viewer.js";
import { Booth } from "./booth.js";

const SIDES = ["left", "right"];
const SUMMARIES = { left: "you chose A.", right: "you chose B.", tie: "a tie.", skip: "skipped." };
const KEYS = new Map([
  ["arrowleft", "left"],
  ["1", "left"],
  ["arrowright", "right"],
  ["2", "right"],
  ["arrowup", "tie"],
  ["t", "tie"],
  ["arrowdown", "skip"],
  ["x", "skip"],
]);

let viewers;

function openViewers() {
  const pair = SIDES.map((side) => new Viewer(document.getElementById(side)));
  link(...pair);
  return pair;
}

const booth = new Booth({
  load: (ballot) => Promise.all(SIDES.map((side) => loadBuild(ballot[side].url))),
  show(models) {
    viewers ??= openViewers();
    for (const [index, viewer] of viewers.entries()) viewer.show(models[index]);
  },
});
const vote = (choice) => booth.vote({ choice }, SUMMARIES[choice]);

for (const button of document.querySelectorAll("[data-choice]")) {
  // The next ballot is up within milliseconds, and a double click must not vote on it unseen.
  button.addEventListener("click", (event) => event.detail < 2 && vote(button.dataset.choice));
  // Nor must Enter, which clicks again and again while it is held.
  button.addEventListener("keydown", (event) => {
    if (event.repeat && event.key === "Enter") event.preventDefault();
  });
}

document.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  const scrollsBrief = event.target.id === "prompt" && ["arrowup", "arrowdown"].includes(key);
  if (key === "n") booth.reveal();
  if (!KEYS.has(key) || scrollsBrief) return;
  event.preventDefault();
  vote(KEYS.get(key));
});

booth.advance();
