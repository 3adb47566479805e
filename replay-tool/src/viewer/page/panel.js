// The side panel: the card of the first divergence, the command's notes, and sections that fold.

/** @import { Subject } from "./section.js" */
import { make, tame } from "./dom.js";
import { contactsSection, loadsSection } from "./forces.js";
import { gameSection, inputsSection } from "./game.js";
import { controlsSection, differingSection, filesSection } from "./overview.js";
import { partingCard } from "./parting.js";
import { propertiesSection } from "./properties.js";

/** By the id of each one's element, in order. */
const SECTIONS = {
  differing: differingSection, properties: propertiesSection, touching: contactsSection, loads: loadsSection,
  inputs: inputsSection, game: gameSection, replays: filesSection, help: controlsSection,
};

export class Panel {
  #element;
  #card = Object.assign(make("section", ""), { id: "parting" });
  #sections;
  /** @type {Subject | null} */
  #subject = null;

  /** @param {HTMLElement} element @param {string[]} notes @param {(id: string) => void} choose */
  constructor(element, notes, choose) {
    this.#element = element;
    // These stay while their content is made anew, so that they keep the focus and can be folded during play.
    this.#sections = Object.entries(SECTIONS).map(([id, section]) => {
      const [summary, body, details] = [make("summary", ""), make("div", ""), document.createElement("details")];
      Object.assign(details, { id, open: true }).append(summary, body);
      details.ontoggle = () => this.#subject && this.show(this.#subject);
      return { section, details, summary, body };
    });
    const warnings = Object.assign(make("div", "", ...notes.map((note) => make("p", "warning", tame(note)))), { id: "notes" });
    element.append(this.#card, warnings, ...this.#sections.map(({ details }) => details));
    const follow = (/** @type {Event} */ { target }) => {
      if (target instanceof HTMLElement && target.dataset.id) choose(target.dataset.id);
    };
    element.onclick = follow;
    // During play a button is gone before its click ends. A finger that comes down on one may only be scrolling.
    element.onpointerdown = (event) => {
      if (event.pointerType === "mouse") follow(event);
    };
  }

  /** @param {Subject} subject */
  show(subject) {
    const [element, focused] = [this.#element, document.activeElement];
    const hadFocus = element.contains(focused);
    this.#card.replaceChildren(...partingCard(subject));
    for (const { section, details, summary, body } of this.#sections) {
      const made = section(subject);
      details.hidden = !made;
      summary.textContent = made?.title ?? "";
      body.replaceChildren(...(made && details.open ? made.content() : []));
    }
    if (subject.selected !== this.#subject?.selected) this.rewind();
    this.#subject = subject;
    if (hadFocus && focused instanceof HTMLElement && !focused.checkVisibility()) {
      const again = [...element.querySelectorAll("button")].find(({ dataset }) => dataset.id === focused.dataset.id);
      (again ?? element).focus({ preventScroll: true });
    }
  }

  /** Scrolls to the top, where the card is. */
  rewind() {
    this.#element.scrollTop = 0;
  }
}
