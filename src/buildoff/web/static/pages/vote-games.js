// Playing two games, and voting on them.

import { post } from "./api.js";
import { Booth } from "./booth.js";
import { Cabinet } from "./cabinet.js";
import { Sliders } from "./sliders.js";

const SIDES = ["left", "right"];
const LOOK_MS = 100;
const REPORT_MS = 1000;
const SUMMARIES = { both_broken: "both broken.", skip: "skipped." };

const element = (id) => document.getElementById(id);
const form = element("scores");
const sliders = new Sliders(form);
const cabinets = new Map(SIDES.map((side) => [side, new Cabinet(element(side), stopGames)]));
let ballot = null;
let reviewed = false;
let lastReport = null;

function stopGames() {
  lastReport = null;
  for (const cabinet of cabinets.values()) cabinet.stop();
}

function showCredit(credited) {
  reviewed = credited.reviewed;
  for (const side of SIDES) {
    element(side).querySelector("progress").value = credited[side];
    element(side).querySelector(".clock span").textContent = `${Math.floor(credited[side])} s`;
  }
  element("early").hidden = reviewed;
  allowSubmit();
}

function allowSubmit() {
  element("submit").disabled = !reviewed && !form.elements.early_exit.checked;
}

/** The server keeps the time. This only tells it which game has the focus. */
async function watchFocus() {
  const side = SIDES.find((one) => cabinets.get(one).hasFocus);
  for (const one of SIDES) element(one).classList.toggle("focused", one === side);
  if (!side || side !== lastReport?.side) lastReport = null;
  if (!side || performance.now() < (lastReport?.at ?? -Infinity) + REPORT_MS) return;
  const [{ id }, resumed] = [ballot, lastReport === null];
  lastReport = { side, at: performance.now() };
  try {
    const credited = await post(`/ballots/${id}/play`, { side, resumed });
    if (id === ballot.id) showCredit(credited);
  } catch (error) {
    if (id !== ballot.id || lastReport === null) return;
    element("status").textContent = error.message;
    if (error.code === "ballot_closed") {
      stopGames();
      booth.advance();
    }
  }
}

const booth = new Booth({
  // A ballot that was dealt before the reveal could hold a game that the reveal names.
  dealsAhead: false,
  load: () => null,
  show(_, dealt) {
    ballot = dealt;
    for (const side of SIDES) {
      cabinets.get(side).insert(dealt[side].url);
      element(side).querySelector("[data-flag]").disabled = false;
    }
    form.elements.early_exit.checked = false;
    sliders.reset();
    showCredit({ left: 0, right: 0, reviewed: false });
  },
});

async function vote(answer, summary) {
  stopGames();
  await booth.vote(answer, summary);
  scrollTo(0, 0);
}

async function flag(side, button) {
  button.disabled = true;
  try {
    await post("/reports", { ballot: ballot.id, side, reason: "This game names its maker." });
    element("status").textContent = "Thank you. A moderator will look at that game.";
  } catch (error) {
    button.disabled = false;
    element("status").textContent = error.message;
  }
}

form.addEventListener("change", allowSubmit);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  const { answer } = sliders;
  const left = answer.sliders.keep_playing;
  const summary = `${left} points to A and ${5 - left} to B.`;
  vote({ ...answer, early_exit: form.elements.early_exit.checked }, summary);
});
for (const button of form.querySelectorAll("[data-choice]")) {
  const { choice } = button.dataset;
  // A double click must not answer the next ballot unseen.
  button.addEventListener(
    "click",
    ({ detail }) => detail < 2 && vote({ choice }, SUMMARIES[choice]),
  );
}
for (const side of SIDES) {
  const button = element(side).querySelector("[data-flag]");
  button.addEventListener("click", () => flag(side, button));
}
setInterval(watchFocus, LOOK_MS);
booth.advance();
