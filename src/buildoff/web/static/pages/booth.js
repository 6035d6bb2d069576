// The round of voting that every kind of artifact shares: deal, show, vote, reveal, deal again.

import { post } from "./api.js";

const element = (id) => document.getElementById(id);
// The ballot is gone for good, so the way forward is the next one.
const SPENT = new Set([
  "already_voted",
  "ballot_expired",
  "ballot_withdrawn",
  "board_closed",
  "not_your_ballot",
]);
const UNCOUNTED = new Set(["skip", "both_broken"]);

function systemLink(label) {
  const href = `/systems/${encodeURIComponent(label)}`;
  return Object.assign(document.createElement("a"), { href, textContent: label });
}

export class Booth {
  #root = element("booth");
  #view;
  #ballot = null;
  #next = null;
  #last = null;
  #votes = 0;
  #lot = new URLSearchParams(location.search).get("lot") || undefined;

  /** `view.load(ballot)` fetches what a ballot needs, and `view.show(loaded, ballot)` draws it. */
  constructor(view) {
    this.#view = view;
    element("reveal").addEventListener("click", () => this.reveal());
    element("retry").addEventListener("click", () => this.advance());
  }

  async advance() {
    this.#root.hidden = false;
    element("stopped").hidden = true;
    this.#setBallot(null);
    try {
      const preloaded = await this.#next;
      this.#next = null;
      const { ballot, loaded } = preloaded ?? (await this.#deal());
      element("prompt").textContent = ballot.prompt;
      await this.#view.show(loaded, ballot);
      this.#setBallot(ballot);
      this.#preload();
    } catch (error) {
      this.stop(error);
    }
  }

  stop(error) {
    this.#root.hidden = true;
    element("stopped").hidden = false;
    element("reason").textContent = error.message;
    const done = error.code === "study_complete";
    element("stopped").querySelector("h2").textContent = done ? "All done" : "No ballot just now";
    element("retry").hidden = done;
  }

  /** Does nothing while no ballot is on screen, so that a second click is not a second vote. */
  async vote(answer, summary) {
    const ballot = this.#ballot;
    if (!ballot) return;
    this.#setBallot(null);
    try {
      const { counted, reveal } = await post(`/ballots/${ballot.id}/vote`, answer);
      const aside = counted || UNCOUNTED.has(answer.choice) ? "" : " It is kept, but not counted.";
      this.#last = { ballot, summary: `Vote ${++this.#votes}: ${summary}${aside}` };
      this.#report(reveal);
    } catch (error) {
      element("status").textContent = error.message;
      if (!SPENT.has(error.code)) return this.#setBallot(ballot);
      // Whatever spent this ballot has probably spent the preloaded one too.
      await this.#next;
      this.#next = null;
    }
    await this.advance();
  }

  async reveal() {
    if (element("reveal").hidden) return;
    element("reveal").hidden = true;
    const last = this.#last;
    try {
      await this.#next;
      const { withdrawn, ...makers } = await post(`/ballots/${last.ballot.id}/reveal`);
      if (last === this.#last) this.#report(makers);
      await this.#replace(withdrawn);
    } catch (error) {
      element("status").textContent = error.message;
      element("reveal").hidden = false;
    }
  }

  /** Naming a build withdraws the voter's open ballots that show it. */
  async #replace(withdrawn) {
    const nextIsGone = withdrawn.includes((await this.#next)?.ballot.id);
    if (nextIsGone) this.#next = null;
    if (withdrawn.includes(this.#ballot?.id)) await this.advance();
    else if (nextIsGone && this.#ballot) this.#preload();
  }

  async #deal(holding) {
    const lot = this.#lot;
    this.#lot = undefined;
    const ballot = await post(`/boards/${this.#root.dataset.board}/ballots`, { holding, lot });
    return { ballot, loaded: await this.#view.load(ballot) };
  }

  #preload() {
    if (this.#view.dealsAhead === false) return;
    // If this fails, the voter's own turn asks again and shows the reason.
    this.#next = this.#deal(this.#ballot.id).catch(() => null);
  }

  #setBallot(ballot) {
    this.#ballot = ballot;
    if (ballot) element("report").href = `/report?ballot=${ballot.id}`;
    this.#root.setAttribute("aria-busy", String(!ballot));
  }

  #report(makers) {
    const names = makers
      ? [" A was ", systemLink(makers.left), " and B was ", systemLink(makers.right), "."]
      : [];
    element("status").replaceChildren(this.#last.summary, ...names);
    element("reveal").hidden = Boolean(makers) || element("reveal").disabled;
  }
}
