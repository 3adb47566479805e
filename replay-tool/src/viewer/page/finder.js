// The box that finds an object by its name or id, among all that the page has.

/** @import { Named } from "./take.js" */
import { make, tame } from "./dom.js";
import { clamp } from "./math.js";
import { label } from "./take.js";

const MOST_MATCHES = 50;

export class Finder {
  #box;
  #list;
  #objects;
  /** @type {Named[]} */
  #matches = [];
  #active = 0;

  /**
   * @param {HTMLInputElement} box
   * @param {HTMLElement} list
   * @param {{ objects: () => Named[], choose: (id: string) => void }} owner Its `choose` must move the focus on.
   */
  constructor(box, list, { objects, choose }) {
    this.#box = box;
    this.#list = list;
    this.#objects = objects;
    box.onfocus = box.oninput = () => this.#search();
    box.onblur = () => {
      box.value = "";
      this.#setOpen(false);
    };
    box.onkeydown = (event) => {
      const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (move) this.#activate(this.#active + move);
      else if (event.key === "Enter" && this.#matches.length) choose(this.#matches[this.#active].id);
      else return;
      event.preventDefault();
    };
    // The box keeps the focus, or the list would close before the click.
    list.onmousedown = (event) => event.preventDefault();
    list.onclick = ({ target }) => {
      if (target instanceof HTMLElement && target.dataset.id) choose(target.dataset.id);
    };
  }

  /** Whole names and ids come first, so that no object is lost among those whose names contain its own. */
  #search() {
    const words = this.#box.value.trim().toLowerCase();
    const found = this.#objects().filter((object) => label(object).toLowerCase().includes(words));
    const isWhole = (/** @type {Named} */ { id, definition }) => [definition.name?.toLowerCase(), id, `id ${id}`].includes(words);
    this.#matches = [...found.filter(isWhole), ...found.filter((object) => !isWhole(object))].slice(0, MOST_MATCHES);
    const options = this.#matches.map((object) => {
      const option = Object.assign(make("li", "", tame(label(object), 100)), { id: `match-${object.id}`, role: "option" });
      option.dataset.id = object.id;
      return option;
    });
    const rest = found.length - options.length;
    const remark = rest ? `and ${rest} more; type more of the name` : options.length ? "" : "No object has that name";
    this.#list.replaceChildren(...options, ...(remark ? [make("li", "dim", remark)] : []));
    this.#setOpen(true);
    this.#activate(0);
  }

  /** @param {boolean} isOpen */
  #setOpen(isOpen) {
    this.#list.hidden = !isOpen;
    this.#box.ariaExpanded = String(isOpen);
  }

  /** @param {number} index */
  #activate(index) {
    this.#active = clamp(index, 0, this.#matches.length - 1);
    const options = [...this.#list.children];
    options.forEach((option, at) => (option.ariaSelected = String(at === this.#active)));
    options[this.#active]?.scrollIntoView({ block: "nearest" });
    this.#box.setAttribute("aria-activedescendant", options[this.#active]?.id ?? "");
  }
}
