// The five sliders. Each shares five points, and remembers whether the voter touched it.

const POINTS = 5;
const ANSWERING_KEYS = /^(Arrow|Home|End|Page| )/;

export class Sliders {
  #inputs;

  constructor(form) {
    this.#inputs = [...form.querySelectorAll("input[type=range]")];
    for (const input of this.#inputs) {
      // A click that leaves a slider at the centre is an answer too.
      for (const type of ["input", "click"]) input.addEventListener(type, () => show(input, true));
      input.addEventListener("keydown", ({ key }) => ANSWERING_KEYS.test(key) && show(input, true));
    }
  }

  reset() {
    for (const input of this.#inputs) {
      input.value = POINTS / 2;
      show(input, false);
    }
  }

  get answer() {
    const touched = this.#inputs.filter((input) => input.parentElement.matches(".touched"));
    return {
      sliders: Object.fromEntries(this.#inputs.map((input) => [input.name, leftPoints(input)])),
      touched: touched.map((input) => input.name),
    };
  }
}

/** The far left of the track, where its value is 0, gives the left game every point. */
const leftPoints = (input) => POINTS - input.valueAsNumber;

function show(input, touched) {
  const [left, right] = [leftPoints(input), input.valueAsNumber];
  const row = input.parentElement;
  row.classList.toggle("touched", touched);
  row.querySelector(".left b").textContent = left;
  row.querySelector(".right b").textContent = right;
  input.setAttribute("aria-valuetext", `A ${left}, B ${right}${touched ? "" : ", untouched"}`);
}
